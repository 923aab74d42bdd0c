// The types that the console's modules share.

type Page = import('../resources/io/quayside/admin/console/frame/page.js').Page;

/** A function is an event handler. False, null and undefined leave the attribute out. */
type Attributes = { [name: string]: string | number | boolean | null | undefined | ((event: Event) => unknown) };

/** Booleans, null and undefined show nothing. */
type Content = Node | string | number | boolean | null | undefined | void | Attributes | Content[];

/** A form's fields by name. A checkbox is present only if it is checked. */
type Values = Record<string, string>;

/** `insists` is true if the same values were doubted before. */
type Submit<Result> = (values: Values, insists: boolean) => Promise<Result>;

/** It has either a `cell` or, to be aligned to the right, a `number`. */
interface Column<Row> {
  title: Content;
  cell?: (row: Row) => Content;
  number?: (row: Row) => number;
  /** The field by which the server can order the list. */
  sort?: string;
}

interface TableSpec<Row> {
  columns: Column<Row>[];
  empty: string;
  /** Keeps the focus with a row when others come and go. */
  key?: (row: Row) => string | undefined;
  buttons?: (row: Row) => Content;
  /** Further rows are only counted. */
  limit?: number;
}

/** Its x and y are NaN until it is placed. */
type MapNode = Api.RoutingNode & { kind: string; column: number; x: number; y: number };

type MapEdge = { from: MapNode; to: MapNode; way: string; label: string };

// Browsers have these, and TypeScript's library does not yet.
interface JSON {
  parse(text: string, reviver: (key: string, value: unknown, context?: { source?: string }) => unknown): any;
  rawJSON(text: string): unknown;
}
