//! Distinguishes GraphQL queries and subscriptions from mutations.

use apollo_parser::{Parser, cst};
use serde_json::Value;

/// A body with any other field may be a request to store the query, and not to run it.
const REQUEST_FIELDS: [&str; 4] = ["query", "operationName", "variables", "extensions"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OperationKind {
    Read,
    Mutation,
}

/// The kind of the operation called `operation_name`. Without a name, it is `Mutation` if the document has any.
/// `None` if `document` does not parse or has no such operation.
pub(super) fn get_operation_kind(document: &str, operation_name: Option<&str>) -> Option<OperationKind> {
    let tree = Parser::new(document).parse();
    if tree.errors().next().is_some() {
        return None;
    }
    let mut kind = None;
    for definition in tree.document().definitions() {
        let operation = match definition {
            cst::Definition::OperationDefinition(operation) => operation,
            cst::Definition::FragmentDefinition(_) => continue,
            // A type system definition is assumed to be sent for storage.
            _ => return None,
        };
        if operation_name.is_some_and(|expected| operation.name().is_none_or(|name| name.text() != expected)) {
            continue;
        }
        if operation.operation_type().is_some_and(|keyword| keyword.mutation_token().is_some()) {
            return Some(OperationKind::Mutation);
        }
        kind = Some(OperationKind::Read);
    }
    kind
}

/// Whether `request` is a GraphQL request, or a batch of them, that only reads.
pub(super) fn is_read_request(request: &Value) -> bool {
    match request {
        Value::Array(batch) => !batch.is_empty() && batch.iter().all(is_read_request),
        Value::Object(fields) => {
            let operation_name = request["operationName"].as_str().filter(|name| !name.is_empty());
            let kind = request["query"].as_str().and_then(|document| get_operation_kind(document, operation_name));
            kind == Some(OperationKind::Read) && fields.keys().all(|name| REQUEST_FIELDS.contains(&name.as_str()))
        }
        _ => false,
    }
}
