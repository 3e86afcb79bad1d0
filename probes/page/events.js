// The types of the DOM events through which the page scripts communicate. Worlds share the DOM and nothing else.

/** The probe dispatches this on a window. `detail` is the name and argument of a hook command. */
export const REQUEST_EVENT = "soakd:request";
/** The hooks dispatch this while a request is being dispatched. `detail` is the result. */
export const RESPONSE_EVENT = "soakd:response";
/** The hooks dispatch this when the advance that `startClockAdvance` began has finished. */
export const CLOCK_ADVANCED_EVENT = "soakd:clock-advanced";
/** The probe dispatches this on an element. The hooks cancel it if the element has a pointer handler. */
export const POINTER_HANDLER_QUERY_EVENT = "soakd:pointer-handler-query";
/** The probe dispatches this on a shadow host. The hooks respond with the text of its closed shadow root. */
export const CLOSED_SHADOW_TEXT_QUERY_EVENT = "soakd:closed-shadow-text-query";
/** A child frame's hooks dispatch this on the parent window. `detail` is a callback that receives the parent's timer functions. */
export const TIMER_FUNCTIONS_QUERY_EVENT = "soakd:timer-functions-query";
/** The collection tracer dispatches this each time that the traced collection gains an entry. */
export const COLLECTION_INSERT_EVENT = "soakd:collection-insert";
