// Pages through the PDF of a paper.

const PAGES_REMEMBERED = 12;
const drawnPages = new Map();

/** Returns a page, and remembers it, so that one which was asked for in advance appears at once. */
function drawnPage(paper_ref, page, attachment_key) {
  const key = JSON.stringify([paper_ref, page, attachment_key]);
  if (!drawnPages.has(key)) {
    const drawing = store.read("page", { paper_ref, page, attachment_key });
    drawing.catch(() => drawnPages.delete(key));
    drawnPages.set(key, drawing);
  }
  const drawing = drawnPages.get(key);
  if (drawnPages.size > PAGES_REMEMBERED) {
    drawnPages.delete(drawnPages.keys().next().value);
  }
  return drawing;
}

class Pager {
  element = el("section", { class: "pager", "aria-label": "The paper" }, waitingState("Drawing the page…"));
  pageCount = Infinity;

  /** Without an attachment's key, it shows the PDF that is most surely the paper. */
  constructor(paperRef, page = 1, attachmentKey = null) {
    this.paperRef = paperRef;
    this.attachmentKey = attachmentKey;
    this.turnTo(page);
  }

  async turnTo(page) {
    if (page < 1 || page > this.pageCount) {
      return;
    }
    this.page = page;
    let content;
    try {
      content = this.view(await drawnPage(this.paperRef, page, this.attachmentKey));
    } catch (error) {
      content = el("p", { class: "concern doubt" }, error.message, " ", button("Try again", () => this.turnTo(page)));
    }
    if (this.page === page) {
      keepingFocus(() => fill(this.element, content));
      if (this.element.getBoundingClientRect().top < 0) {
        this.element.scrollIntoView();
      }
    }
  }

  view(drawn) {
    this.pageCount = drawn.page_count;
    if (drawn.page < drawn.page_count) {
      drawnPage(this.paperRef, drawn.page + 1, this.attachmentKey);
    }
    const place = `Page ${drawn.page} of ${drawn.page_count}`;
    const turn = (label, step, key, isAtEnd) =>
      button(label, () => this.turnTo(this.page + step), { key, "aria-disabled": String(isAtEnd) });
    const sheet = el("div", { class: "paper-sheet", tabindex: 0 }, el("img", { src: drawn.image, alt: place }));
    return [
      el(
        "div",
        { class: "buttons" },
        turn("Previous page", -1, "ArrowLeft", drawn.page === 1),
        turn("Next page", 1, "ArrowRight", drawn.page === drawn.page_count),
        button("Zoom", () => this.element.classList.toggle("zoomed"), { key: "Z" }),
        el("span", { class: "quiet", role: "status" }, place),
        drawn.attachment_keys.length > 1 && this.fileMenu(drawn),
      ),
      drawn.caution ? el("p", { class: "concern doubt" }, drawn.caution) : null,
      sheet,
    ];
  }

  fileMenu(drawn) {
    const options = drawn.attachment_keys.map((key, index) => [key, `PDF ${index + 1}`]);
    const choose = (key) => {
      this.attachmentKey = key;
      this.turnTo(1);
    };
    return labelled("File", menu(options, drawn.attachment_key, choose), { class: "field inline" });
  }
}
