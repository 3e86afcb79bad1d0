// The specification for Bombadil: its default properties, with clicks as the only action.

// @ts-nocheck: Bombadil supplies these modules itself.
export { clicks } from "@antithesishq/bombadil/browser/defaults/actions";
export * from "@antithesishq/bombadil/browser/defaults/properties";
