// Only in a page that `report --live` serves: it reloads when the book changes, and comes back to the same view.

// The layout may shift as the book grows, so the view is kept by a section in it.
function keepView() {
  const anchor = middleBox();
  history.replaceState(
    {
      camera: { ...camera },
      anchor: anchor && { id: anchor.id, x: anchor.x, y: anchor.y },
      spoilers: state.spoilers,
      layers: [...state.layers],
      tab: state.tab,
      scroll: find(".pane:not([hidden])").scrollTop,
      studying: document.body.classList.contains("studying"),
      theme: document.documentElement.dataset.theme,
    },
    "",
  );
}

function restoreView({ camera: was, anchor, spoilers, layers, tab, scroll, studying, theme }) {
  history.replaceState(null, "");
  setTheme(theme);
  setSpoilers(spoilers);
  setLayers(layers);
  showTab(tab);
  document.body.classList.toggle("studying", studying);
  find(".pane:not([hidden])").scrollTop = scroll;
  measure();
  const now = boxOf.get(anchor?.id);
  moveTo(was.x + (now ? now.x - anchor.x : 0), was.y + (now ? now.y - anchor.y : 0), was.k);
}

let firstVersion = null;

async function poll() {
  const reply = await fetch(location.href.split("#")[0], { method: "HEAD", cache: "no-store" }).catch(() => null);
  const version = reply?.headers.get("ETag"); // none while the server is away, and it may come back
  firstVersion ??= version;
  if (!version || version === firstVersion) return setTimeout(poll, 1000);
  keepView();
  location.reload();
}

if (history.state?.camera) restoreView(history.state);
poll();
