// Only in a page that `report --live` serves: it says when it is out of date, and reloads when there is a newer one.

const stale = Object.assign(make("p.stale"), { hidden: true, role: "status" });
find(".masthead").after(stale);

function sayStale(words) {
  if (stale.textContent !== words) Object.assign(stale, { textContent: words, hidden: !words });
}

async function poll() {
  const reply = await fetch(location.href.split("#")[0], { method: "HEAD", cache: "no-store" }).catch(() => null);
  const version = reply?.headers.get("ETag");
  if (version && version !== `"${document.documentElement.dataset.version}"`) return location.reload();
  if (!version) sayStale("This page no longer follows the book: gamebook report --live has stopped.");
  else sayStale(reply.headers.has("Gamebook-Building") ? "Out of date: the book has changed, and is being studied…" : "");
  setTimeout(poll, 500);
}

poll();
