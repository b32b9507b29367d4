// What the server sends. Positions are in cells.

import type { Board, Point } from "../../pictures/html/page/cells.js";
import type { Drag } from "../../pictures/html/page/viewport.js";
import type { Child } from "./dom.js";

export type { Child, Drag, Point };
export type Pair = [number, number];
/** A token's id, or a cell of some floor. */
export type Aimed = string | [column: number, row: number, floor: string];
export type Wall = [a: Pair, b: Pair, kind: string, open?: boolean];
export type Swatch = { meaning: string; svg: string; box: string };
export type Ground = {
  key: string;
  floor: string;
  /** Each layer's name, and its markup in blocks. */
  uprights: [string, string[]][];
  legend: Swatch[];
  walls: Wall[];
  landings: Landing[];
};
export type Saving = {
  file: string;
  exists: boolean;
  failure: string;
  /** The actions that a failed save has left out. */
  unsaved: string[];
  /** Why the notes in the file cannot be used. */
  fault: string;
  offers: { id: string; file: string | null }[];
  canUndo: boolean;
  canRedo: boolean;
};
/** What is drawn for a question, with the marks of the map that it was asked on. */
type Overlay = {
  revision: string;
  frame: string;
  level: string;
  svg: string;
  overWalls: string;
  legend: Swatch[];
  definitions: string;
};
export type Answer = Overlay & {
  title: string;
  games: { title: string; sight?: string; lines: string[] }[];
  /** Those that it is drawn on, in the order of its path. */
  floors?: string[];
};
export type Survey = Overlay & { lines: string[] };
/** Where a map is not all bright. `illSeen` says, by id, why a token is not seen plainly, and `lines` say it in words. */
export type Shade = Pick<Overlay, "legend" | "definitions"> & {
  blocks: string[];
  illSeen: Record<string, string>;
  lines: [why: string, words: string][];
};
/** Radii in feet. */
export type Glow = { bright: number; dim: number; darkens?: boolean; angle?: number };
export type Light = Glow & { at: Pair; cell: string; facing: number | null; lit: boolean };
export type Area = Overlay & {
  words: string;
  shape: string;
  origin: Pair;
  /** Beside the origin, on its side of any wall there. */
  near: Pair;
  heading: number;
  /** The shape as if there were no walls. */
  outline: Pair[];
  startsAtViewer: boolean;
  /** By id, what each is to the viewer. */
  caught: Record<string, string>;
};
/** With a heading, `at` is the origin. Otherwise a viewer aims it `at` a point or on a heading, or places it best against `target`. */
export type Placing = {
  extent: number[];
  floor: string;
  viewer?: string;
  target?: string;
  at?: Pair;
  near?: Pair;
  heading?: number;
};

export type Step = Pair | { to: Pair } | { curve: Pair[] };
export type Leg = { pace: string; path: Step[]; face?: number };
export type TypedMove = Leg & { then?: Leg[] };
/** `box` is where it lies on the map. */
export type Picture = {
  sizePx: Pair;
  box: number[];
  needsGrid: boolean;
  /** Until it has one, lines that were found in it but are not sure. */
  guess: Pick<Picture, "cellPx" | "cornerPx" | "shape"> | null;
  cellPx: number;
  cornerPx: Pair;
  shape: string;
};

/** `progress` is there for as long as the art is being traced. Its total is 0 where that cannot be counted. */
export type Suggestions = { words: string; stretches: Wall[]; progress?: [done: number, total: number] };

export type Place = { floor: string; cell: string; at: Pair };
/** One that is `joined` comes from another map. */
export type Floor = {
  name: string;
  level: string;
  elevationFt: number;
  joined: boolean;
  file: string | null;
  canRename: boolean;
};
export type End = Place & { id: string; leadsThere: boolean; bothWays: boolean };
/** One end of some stairs. `cells` are indices, and `box` is two opposite cells round them. */
export type Landing = {
  id: string;
  kind: string;
  name: string | null;
  secret: boolean;
  wayOut: string | null;
  cell: string;
  cells: number[];
  box: Pair[];
  ends: End[];
};
/** A map that could be a floor of this one. */
export type Neighbour = { title: string; isLikely: boolean; isBelow: boolean; join: { name: string } };
/** The floor that another is aligned by. */
export type Guide = Pick<Overlay, "revision" | "frame"> & {
  name: string;
  art: string | null;
  walls: Wall[];
};

/** What is known of a token on any floor. */
export type Listed = Place & {
  id: string;
  name: string;
  label: string;
  side: string;
  hidden: boolean;
  dead: boolean;
  targets: { id: string; sight: string; summary: string }[];
};

export type Token = Listed & {
  size: number;
  /** From west to east, and from north to south. */
  sides: Pair;
  facing: number | null;
  /** Of its feet, and of the ground under them. */
  elevation: number;
  ground: number;
  height: number | null;
  usualHeight: number;
  raised: string;
  nameHidden: boolean;
  stats: Record<string, any>;
  /** What its Foundry actor has, whether or not the notes overrule it. */
  actorStats: Record<string, any>;
  light: Glow | null;
  /** A hidden token's does not. */
  shines: boolean;
  /** Whether the map gives it one. */
  hasOwnLight: boolean;
  moves: TypedMove[];
  canRename: boolean;
  svg: string;
  /** By the stairs that it stands on. */
  waysOn: (Place & { kind: string })[];
};

/** An option or a stat, as its rule file defines it. */
export type Field = {
  about?: string;
  type?: string;
  choices?: (string | number)[];
  default?: any;
  unit?: string;
  minimum?: number;
  maximum?: number;
  expected?: boolean;
  suggestions?: string[];
  /** For a list of weapons that may each be given a range. */
  rangeExample?: string;
};

export type View = {
  revision: string;
  /** Changes when places would mean something else. */
  frame: string;
  /** Changes when ids that are only numbers may stand for other tokens. */
  roster: string;
  players: boolean;
  /** In the players' view, the ids of those whose views may be shown. */
  party: string[];
  name: string;
  size: string;
  /** Empty on a map of one floor. */
  floor: string;
  /** Its name in addresses, which is the GM's. The players' copy may call it otherwise. */
  level: string;
  /** From the lowest. */
  floors: Floor[];
  picture: Picture | null;
  canTrace: boolean;
  suggestions: Suggestions | null;
  isAnInchMap: boolean;
  fitsItsInchMap: boolean;
  /** Changes when the art may have. */
  art: string | null;
  extent: number[];
  box: number[];
  board: Board;
  under: string;
  over: string;
  definitions: string;
  legend: Swatch[];
  shade: Shade | null;
  /** The map's own, and what the notes choose, where "source" is the map's own. */
  ambient: { own: string; chosen: string; isDay: boolean };
  lights: Light[];
  tokens: Token[];
  /** Those on the other floors. */
  afar: Listed[];
  prices: { at: Pair; words: string[] }[];
  inchesPerCell: number;
  feetPerCell: number;
  /** How many notes change nothing. */
  stale: number;
  strays: { id: string; name: string }[];
  game: {
    name: string;
    isFreeform: boolean;
    options: Record<string, Field>;
    chosen: Record<string, any>;
    stats: Record<string, Field>;
  };
  games: Record<string, string>;
  grid: string;
  hasOwnHexes: boolean;
  scale: { given: string; own: string };
  undoesEnlargement: boolean | null;
  warnings: string[];
  formats: Record<string, string>;
};

export type Finding = {
  id: string;
  code: string;
  severity: string;
  message: string;
  advice: string;
  at: Pair | null;
  cell: string | null;
  gap: [Pair, Pair] | null;
  mend: string | null;
};

/** What a click or a drag on the map does. Its points are in SVG units. */
export type Tool = {
  label: string;
  hint: () => string;
  options?: () => Child[];
  marks?: () => Child[];
  point?: (point: Point) => void;
  tap?: (point: Point) => void;
  press?: (point: Point) => Drag | null;
  /** Ends what is half done, and says whether anything was. */
  finish?: () => boolean;
  /** Whether that goes on when another floor is shown. */
  spansFloors?: boolean;
  /** For an undo. Says whether that took back something that the server never had. */
  takeBack?: () => boolean;
  /** For the Delete key. */
  remove?: () => void;
  /** For the L key. */
  flip?: () => void;
  /** For Q and E, which otherwise turn the chosen tokens. 1 is clockwise. */
  turn?: (sign: number) => void;
  /** The one that it wants answered. */
  question?: () => { question: string; body: object } | null;
};
