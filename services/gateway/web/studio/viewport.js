// A window on a large drawing: it scrolls, drags and zooms, beside an overview of the whole.

import { button, fill, h, svg } from "../common/dom.js";
import { icon } from "../common/icons.js";

const ZOOM = { least: 0.2, legible: 0.82, most: 1.6, step: 1.25 };

export class Viewport {
  #drawing;
  #size = { width: 1, height: 1 };
  #zoom = 1;
  #stage;
  #window;
  #seen = svg("rect.seen");
  #plain = h(
    "p.soft.plain",
    { hidden: true },
    "In plain rows, as the layout library is not installed or could not place this story.",
  );
  #overview = svg("svg.overview", { "aria-hidden": true, preserveAspectRatio: "none" });

  constructor(drawing, label) {
    this.#drawing = drawing;
    this.#stage = h("div.stage", drawing);
    this.#window = h(
      "div.window",
      { role: "group", "aria-label": label, tabindex: 0, onscroll: () => this.#track() },
      this.#stage,
    );
    const zoomer = (name, hint, factor) =>
      button(
        "",
        () => this.#zoomTo(this.#zoom * factor),
        { "aria-label": hint, title: hint, "data-repeats": true },
        icon(name),
      );
    const zoom = h(
      "div.zoom",
      zoomer("plus", "Zoom in", ZOOM.step),
      zoomer("minus", "Zoom out", 1 / ZOOM.step),
    );
    const margin = h("div.margin", this.#overview);
    this.element = h("div.viewport", this.#window, margin, zoom, this.#plain);

    onDrag(this.#window, (event) => this.#window.scrollBy(-event.movementX, -event.movementY));
    onDrag(this.#overview, (event) => {
      const { left, top, width, height } = this.#overview.getBoundingClientRect();
      this.#centreOn((event.clientX - left) / width, (event.clientY - top) / height);
    });
    const onWheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.#zoomTo(this.#zoom * 0.997 ** event.deltaY);
    };
    this.#window.addEventListener("wheel", onWheel, { passive: false });
    new ResizeObserver(() => this.#track()).observe(this.#window);
  }

  /** Begins as wide as the window, unless the words would then be too small to read. */
  fit(drawn) {
    const room = (this.#window.clientWidth - 20) / drawn.width;
    this.resize(drawn, Math.max(ZOOM.legible, Math.min(1, room)));
  }

  resize({ width, height, likeness, isPlain }, zoom = this.#zoom) {
    this.#plain.hidden = !isPlain;
    this.#size = { width, height };
    this.#overview.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.#overview.style.maxHeight = `${height / 5}px`;
    fill(this.#overview, likeness, this.#seen);
    this.#zoomTo(zoom);
  }

  shows(element) {
    const [a, b] = [element.getBoundingClientRect(), this.#window.getBoundingClientRect()];
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  }

  reveal(element) {
    const [part, whole] = [element.getBoundingClientRect(), this.#stage.getBoundingClientRect()];
    // Its foot is put in the middle, unless its head would then be out of sight.
    const down = Math.min(part.height, this.#window.clientHeight / 2 - 30);
    this.#centreOn(
      (part.left + part.width / 2 - whole.left) / whole.width,
      (part.top + down - whole.top) / whole.height,
    );
  }

  /** The part of the drawing in the window, in fractions of the whole. */
  get #inView() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.#window;
    const [across, down] = [this.#size.width * this.#zoom, this.#size.height * this.#zoom];
    const [width, height] = [Math.min(1, clientWidth / across), Math.min(1, clientHeight / down)];
    return { x: scrollLeft / across, y: scrollTop / down, width, height };
  }

  #centreOn(x, y) {
    const { clientWidth, clientHeight } = this.#window;
    const { width, height } = this.#size;
    this.#window.scrollTo(
      x * width * this.#zoom - clientWidth / 2,
      y * height * this.#zoom - clientHeight / 2,
    );
  }

  #zoomTo(zoom) {
    const { x, y, width, height } = this.#inView;
    this.#zoom = Math.min(ZOOM.most, Math.max(ZOOM.least, zoom));
    this.#drawing.style.scale = this.#zoom;
    for (const side of ["width", "height"])
      this.#stage.style[side] = `${this.#size[side] * this.#zoom}px`;
    this.#centreOn(x + width / 2, y + height / 2);
    this.#track();
  }

  #track() {
    for (const [name, fraction] of Object.entries(this.#inView))
      this.#seen.setAttribute(name, `${fraction * 100}%`);
  }
}

/** A finger scrolls by itself, and a press on a button or a scroll bar is not a drag. */
function onDrag(element, move) {
  element.addEventListener("pointerdown", (event) => {
    if (
      event.target.closest("button") ||
      (event.target === element && event.offsetX >= element.clientWidth)
    )
      return;
    element.setPointerCapture(event.pointerId);
    move(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse" && element.hasPointerCapture(event.pointerId)) move(event);
  });
}
