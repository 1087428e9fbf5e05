// Lays out the service's OpenAPI document.
import { byId, element, row } from "./dom.js";

const LIMITS = {
  minimum: "at least",
  exclusiveMinimum: "over",
  maximum: "at most",
  exclusiveMaximum: "under",
  minItems: "fewest items",
  maxItems: "most items",
  maxLength: "most characters",
  default: "default",
};

const span = (...children) => element("span", {}, ...children);
const joined = (nodes, separator) => span(...nodes.flatMap((node) => [separator, node]).slice(1));

/** Text in which `backticks` mark code. */
const prose = (text = "") => span(...text.split("`").map((piece, at) => (at % 2 ? element("code", {}, piece) : piece)));

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    return element("a", { href: `#${name}` }, name);
  }
  const options = schema.anyOf ?? schema.oneOf;
  const values = "const" in schema ? [schema.const] : schema.enum;
  let type = schema.format === "binary" ? "file" : (schema.type ?? "any");
  if (options) type = joined(options.map(typeOf), " or ");
  else if (values) type = joined(values.map((value) => element("code", {}, JSON.stringify(value))), ", ");
  else if (schema.prefixItems) type = `list of ${schema.prefixItems.length} ${schema.prefixItems[0].type}s`;
  else if (schema.items) type = span("list of ", typeOf(schema.items));
  else if (typeof schema.additionalProperties === "object") type = span("map of ", typeOf(schema.additionalProperties));
  const limits = Object.keys(LIMITS).filter((key) => key in schema).map((key) => `${LIMITS[key]} ${JSON.stringify(schema[key])}`);
  return span(type, limits.length ? ` (${limits.join(", ")})` : "");
}

function card(id, title, description, rows, ...rest) {
  const table = element("table", {}, element("tbody", {}, ...rows));
  return element("section", { id, className: "card" }, element("h3", {}, title), element("p", {}, prose(description)), table, ...rest);
}

function bodyOf(content = {}) {
  return joined(Object.entries(content).map(([mediaType, { schema = {} }]) => span(typeOf(schema), ` as ${mediaType}`)), ", ");
}

function routeCard({ title, operationId, description, requestBody, responses }) {
  const rows = Object.entries(responses).map(([status, reply]) => row(status, bodyOf(reply.content), prose(reply.description)));
  if (requestBody) rows.unshift(row("request", bodyOf(requestBody.content), requestBody.required ? "Required" : "Optional"));
  const examples = Object.values(requestBody?.content ?? {}).flatMap(({ schema }) => schema.examples ?? []);
  return card(operationId, title, description, rows, ...examples.map((example) => element("pre", {}, JSON.stringify(example))));
}

function typeCard([name, { description, properties = {}, required = [] }]) {
  const rows = Object.entries(properties).map(([field, schema]) =>
    row(required.includes(field) ? field : `${field} (optional)`, typeOf(schema), prose(schema.description)),
  );
  return card(name, name, description, rows);
}

const spec = await (await fetch("openapi.json")).json();
const routes = Object.entries(spec.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ ...operation, title: `${method.toUpperCase()} ${path}` })),
);
byId("contents").append(...routes.map(({ operationId, title }) => element("a", { href: `#${operationId}` }, title)));
byId("routes").append(...routes.map(routeCard));
byId("types").append(...Object.entries(spec.components.schemas).map(typeCard));
byId(location.hash.slice(1))?.scrollIntoView();
