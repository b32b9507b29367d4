/** @import {Point} from "./cells.js" */

/**
 * @typedef {{move: (point: Point) => void, end: (point: Point) => void, cancel: () => void}} Drag
 * @typedef {object} Hooks Points and lengths are in the SVG's own units.
 * @prop {number} narrowest The closest zoom.
 * @prop {(point: Point) => void} onPoint
 * @prop {(point: Point) => void} onTap
 * @prop {(point: Point) => Drag?} [onPress] May take a drag over, which then does not pan.
 * @prop {() => void} [onLook]
 * @prop {boolean} [fillsPage] Then the wheel always zooms, any button pans, and the map can leave its frame.
 */

export const ZOOM_STEP = 1.5;

/** Pans and zooms an SVG by mouse, touch and wheel, and reports where it is pointed at. */
export class Viewport {
  static DRAG_PX = 5;

  /** @param {SVGSVGElement} svg @param {Hooks} hooks */
  constructor(svg, hooks) {
    const { x, y, width, height } = svg.viewBox.baseVal;
    this.svg = svg;
    this.hooks = hooks;
    this.whole = { x, y, width, height };
    this.view = { ...this.whole };
    this.fingers = /** @type {Map<number, PointerEvent>} */ (new Map());
    this.drag = /** @type {Drag?} */ (null);
    this.travelledPx = 0;
    svg.addEventListener("pointerdown", (event) => this.press(event));
    svg.addEventListener("pointermove", (event) => this.move(event));
    svg.addEventListener("pointerup", (event) => this.release(event));
    svg.addEventListener("pointercancel", (event) => this.fingers.delete(event.pointerId) && this.dropDrag());
    svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    addEventListener("beforeprint", () => this.fit());
  }

  get zoom() {
    return this.whole.width / this.view.width;
  }

  get wholeSide() {
    return Math.max(this.whole.width, this.whole.height);
  }

  get viewSide() {
    return this.wholeSide / this.zoom;
  }

  get middle() {
    return { x: this.view.x + this.view.width / 2, y: this.view.y + this.view.height / 2 };
  }

  fit() {
    const { x, y, width, height } = this.whole;
    this.look({ x: x + width / 2, y: y + height / 2 }, 1);
  }

  /** @param {number} zoom */
  allowed(zoom) {
    const most = Math.max(2, this.wholeSide / this.hooks.narrowest);
    return clamp(zoom, this.hooks.fillsPage ? 0.5 : 1, most);
  }

  /** Centres on a point, as nearly as the map's rim allows. @param {Point} middle @param {number} zoom */
  look(middle, zoom) {
    const { whole } = this;
    const scale = this.allowed(zoom);
    const [width, height] = [whole.width / scale, whole.height / scale];
    const inset = this.hooks.fillsPage ? 0 : 0.5;
    const x = clamp(middle.x, whole.x + width * inset, whole.x + whole.width - width * inset) - width / 2;
    const y = clamp(middle.y, whole.y + height * inset, whole.y + whole.height - height * inset) - height / 2;
    this.view = { x, y, width, height };
    this.svg.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    this.svg.classList.toggle("zoomed", scale > 1);
    this.hooks.onLook?.();
  }

  /** Shows two points, with `margin` to spare each way. @param {Point} a @param {Point} b @param {number} margin */
  frame(a, b, margin) {
    const [width, height] = [Math.abs(a.x - b.x) + margin, Math.abs(a.y - b.y) + margin];
    const zoom = Math.min(this.whole.width / width, this.whole.height / height);
    this.look({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }, zoom);
  }

  /** Zooms so that `still` stays where it is on the screen. @param {number} factor */
  zoomBy(factor, still = this.middle) {
    const zoom = this.allowed(this.zoom * factor);
    const share = this.zoom / zoom;
    const { x, y } = this.middle;
    this.look({ x: still.x + (x - still.x) * share, y: still.y + (y - still.y) * share }, zoom);
  }

  /** @param {Point} point */
  holds({ x, y }) {
    const { view } = this;
    return x >= view.x && x <= view.x + view.width && y >= view.y && y <= view.y + view.height;
  }

  /** @param {{clientX: number, clientY: number}} event */
  pointAt({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM()?.inverse());
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0 && !this.hooks.fillsPage) return;
    this.svg.setPointerCapture(event.pointerId);
    this.travelledPx = this.fingers.size || event.button ? Infinity : 0; // a second finger is never a tap
    this.dropDrag();
    if (!this.travelledPx) this.drag = this.hooks.onPress?.(this.pointAt(event)) ?? null;
    this.fingers.set(event.pointerId, event);
  }

  /** @param {PointerEvent} event */
  move(event) {
    const before = this.fingers.get(event.pointerId);
    if (!before) {
      this.hooks.onPoint(this.pointAt(event));
      return;
    }
    this.fingers.set(event.pointerId, event);
    this.travelledPx += apartPx(before, event);
    if (this.drag) {
      if (this.travelledPx >= Viewport.DRAG_PX) this.drag.move(this.pointAt(event));
      return;
    }
    const other = [...this.fingers.values()].find((finger) => finger !== event);
    const [from, to, share] = [this.pointAt(before), this.pointAt(event), 1 / this.fingers.size];
    this.look({ x: this.middle.x + (from.x - to.x) * share, y: this.middle.y + (from.y - to.y) * share }, this.zoom);
    if (other) {
      const between = { clientX: (event.clientX + other.clientX) / 2, clientY: (event.clientY + other.clientY) / 2 };
      this.zoomBy(apartPx(event, other) / Math.max(apartPx(before, other), 1), this.pointAt(between));
    }
  }

  /** @param {PointerEvent} event */
  release(event) {
    if (!this.fingers.delete(event.pointerId)) return;
    if (this.travelledPx < Viewport.DRAG_PX) {
      this.dropDrag();
      this.hooks.onTap(this.pointAt(event));
    }
    this.drag?.end(this.pointAt(event));
    this.drag = null;
  }

  /** Says whether there was one. */
  dropDrag() {
    const { drag } = this;
    this.drag = null;
    drag?.cancel();
    return Boolean(drag);
  }

  /** The wheel zooms with Ctrl, or once the map has been clicked. Otherwise it scrolls the page. @param {WheelEvent} event */
  wheel(event) {
    if (!event.ctrlKey && !this.hooks.fillsPage && document.activeElement !== this.svg) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoomBy(2 ** (-pixels / 300), this.pointAt(event));
  }
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(one: MouseEvent, other: MouseEvent) => number} */
const apartPx = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
