/** Pans and zooms an SVG by mouse, touch and wheel, and reports where it is pointed at. */
class Viewport {
  static DRAG_PX = 5;

  /**
   * `onPoint` and `onTap` get a point in the SVG's own units; `narrowest` is the closest zoom, in the same.
   * @param {SVGSVGElement} svg
   * @param {{narrowest: number, onPoint: (point: Point) => void, onTap: (point: Point) => void}} options
   */
  constructor(svg, { narrowest, onPoint, onTap }) {
    const { x, y, width, height } = svg.viewBox.baseVal;
    this.svg = svg;
    this.onPoint = onPoint;
    this.onTap = onTap;
    this.whole = { x, y, width, height };
    this.view = { ...this.whole };
    this.mostZoom = Math.max(2, Math.max(width, height) / narrowest);
    this.fingers = /** @type {Map<number, PointerEvent>} */ (new Map());
    this.travelledPx = 0;
    svg.addEventListener("pointerdown", (event) => this.press(event));
    svg.addEventListener("pointermove", (event) => this.move(event));
    svg.addEventListener("pointerup", (event) => this.release(event));
    svg.addEventListener("pointercancel", (event) => this.fingers.delete(event.pointerId));
    svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    addEventListener("beforeprint", () => this.fit());
  }

  get zoom() {
    return this.whole.width / this.view.width;
  }

  get middle() {
    return { x: this.view.x + this.view.width / 2, y: this.view.y + this.view.height / 2 };
  }

  fit() {
    this.look(this.middle, 1);
  }

  /** Centres on a point, as nearly as the map's rim allows. @param {Point} middle @param {number} zoom */
  look(middle, zoom) {
    const { whole } = this;
    const scale = clamp(zoom, 1, this.mostZoom);
    const [width, height] = [whole.width / scale, whole.height / scale];
    const x = clamp(middle.x - width / 2, whole.x, whole.x + whole.width - width);
    const y = clamp(middle.y - height / 2, whole.y, whole.y + whole.height - height);
    this.view = { x, y, width, height };
    this.svg.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    this.svg.classList.toggle("zoomed", scale > 1);
  }

  /** Shows two points, with `margin` to spare each way. @param {Point} a @param {Point} b @param {number} margin */
  frame(a, b, margin) {
    const [width, height] = [Math.abs(a.x - b.x) + margin, Math.abs(a.y - b.y) + margin];
    const zoom = Math.min(this.whole.width / width, this.whole.height / height);
    this.look({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }, zoom);
  }

  /** Zooms so that `still` stays where it is on the screen. @param {number} factor */
  zoomBy(factor, still = this.middle) {
    const zoom = clamp(this.zoom * factor, 1, this.mostZoom);
    const share = this.zoom / zoom;
    const { x, y } = this.middle;
    this.look({ x: still.x + (x - still.x) * share, y: still.y + (y - still.y) * share }, zoom);
  }

  /** @param {Point} point */
  holds({ x, y }) {
    const { view } = this;
    return x >= view.x && x <= view.x + view.width && y >= view.y && y <= view.y + view.height;
  }

  /** @param {MouseEvent} event */
  pointAt({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM()?.inverse());
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    this.svg.setPointerCapture(event.pointerId);
    this.travelledPx = this.fingers.size ? Infinity : 0; // a second finger is never a tap
    this.fingers.set(event.pointerId, event);
  }

  /** @param {PointerEvent} event */
  move(event) {
    const before = this.fingers.get(event.pointerId);
    if (!before) {
      this.onPoint(this.pointAt(event));
      return;
    }
    this.fingers.set(event.pointerId, event);
    this.travelledPx += apartPx(before, event);
    const other = [...this.fingers.values()].find((finger) => finger !== event);
    if (other) {
      this.zoomBy(apartPx(event, other) / Math.max(apartPx(before, other), 1), this.pointAt(other));
    } else {
      const [from, to] = [this.pointAt(before), this.pointAt(event)];
      this.look({ x: this.middle.x + from.x - to.x, y: this.middle.y + from.y - to.y }, this.zoom);
    }
  }

  /** @param {PointerEvent} event */
  release(event) {
    if (this.fingers.delete(event.pointerId) && this.travelledPx < Viewport.DRAG_PX) this.onTap(this.pointAt(event));
  }

  /** The wheel zooms with Ctrl, or once the map has been clicked. Otherwise it scrolls the page. @param {WheelEvent} event */
  wheel(event) {
    if (!event.ctrlKey && document.activeElement !== this.svg) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoomBy(2 ** (-pixels / 300), this.pointAt(event));
  }
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(one: MouseEvent, other: MouseEvent) => number} */
const apartPx = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
