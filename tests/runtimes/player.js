// Plays a story from within its page. Time passes only when the player waits, and the dice are seeded.
(() => {
  sessionStorage.clear();
  localStorage.clear();
  let seed = Number(location.search.slice(1)) + 1, now = 0, count = 0;
  const random = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const timers = new Map(), began = Date.now();
  const later = (repeats) => (run, delay, ...given) => {
    delay = Math.max(Number(delay) || 0, 1);
    timers.set(++count, { due: now + delay, every: repeats && delay, run: () => run(...given) });
    return count;
  };
  Object.assign(window, { setTimeout: later(false), setInterval: later(true), alert() {} });
  window.requestAnimationFrame = (run) => setTimeout(() => run(now), 16);
  window.clearTimeout = window.clearInterval = window.cancelAnimationFrame = (id) => timers.delete(id);
  Object.assign(Math, { random });
  Date.now = () => began + now;
  performance.now = () => now;

  const pause = () => new Promise((done) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = done;
    channel.port2.postMessage(0);
  });
  async function wait(time) {
    for (const end = now + time; ; ) {
      await pause();
      const [id, next] = [...timers].reduce((a, b) => (b[1].due < a[1].due ? b : a), [0, { due: Infinity }]);
      if (next.due > end) return void (now = end);
      now = next.due;
      next.every ? (next.due += next.every) : timers.delete(id);
      try { next.run(); } catch (error) { console.error(error); }
    }
  }

  // How many passages have been entered, and the name of the last.
  function where() {
    if (window.SugarCube) return [SugarCube.State?.turns ?? 0, SugarCube.State?.passage];
    const told = /(\d+) (.*)/.exec([...document.querySelectorAll("#at")].pop()?.title ?? "0 ");
    return [Number(told[1]), told[2]];
  }
  const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const links = () => [...document.querySelectorAll(
    "tw-passage :is(tw-link, .enchantment-link, .enchantment-clickblock), tw-story.enchantment-clickblock, " +
    "tw-dialog tw-link, :is(#story, #story-caption, #menu-story, #ui-dialog-body, #passages) :is(a, button)"
  )].filter((link) => !link.closest(".passage-out, .transition-out") && !link.matches(".link-external, [href]"));
  const anyOf = (found) => found[Math.floor(random() * found.length)];

  function answer(variable, text) {
    const slug = variable.slice(1).replace(/[^\w]/g, "").replace(/_+/g, "-").toLowerCase();
    const isSet = () => String(SugarCube.State.getVar(variable)) === text;
    for (const input of document.querySelectorAll(`[id$="-${slug}"], [name$="-${slug}"]`)) {
      const change = (key, value) => (input[key] = value, input.dispatchEvent(new Event("change", { bubbles: true })));
      if (input.matches("textarea, [type=text], [type=number]")) return change("value", text);
      for (let turn = 0; turn < 30 && !isSet(); turn++) {
        input.options ? change("selectedIndex", turn % input.options.length) : input.click();
      }
    }
    return isSet();
  }

  // Does one thing that a route names, and says whether the page had it.
  let asked = "";
  async function take(label, target) {
    let found;
    if ((found = /^(?:type|pick) (\S+)$/.exec(label))) return (asked = found[1]);
    if ((found = /^Answer (.*)/.exec(label)) && asked) return answer(asked, found[1].replace(/^“(.*)”$|^empty$/, "$1"));
    if ((found = /^wait ([\d.]+)(m?)s/i.exec(label))) return await wait(found[1] * (found[2] ? 1 : 1000)), true;
    if (label === "wait") return await wait(1000), true;
    if (label === "press Enter") {
      const input = document.querySelector("#passages input");
      return input && jQuery(input).trigger(jQuery.Event("keypress", { which: 13, key: "Enter" }));
    }
    const named = links().filter((link) => plain(link.textContent) === plain(label));
    const leading = (named.length ? named : links()).filter((link) => target && link.dataset.passage === target);
    const link = anyOf(leading.length ? leading : named);
    link?.click();
    return link;
  }

  async function begin() {
    for (let tries = 0; tries < 200 && !where()[0]; tries++) await wait(50);
    await wait(250);
  }

  window.player = {
    // Each step has a passage and the things to do there. Gives "" if the story goes that way, or else what happened.
    async replay(steps) {
      await begin();
      for (const [place, [passage, actions]] of steps.entries()) {
        const [turns, name] = where();
        // A route words a jump that the story makes by itself in this way, and so may a link.
        const jump = `Go to ${steps[place + 1]?.[0]}`;
        if (turns > place + 1 && actions.every((action) => action === jump)) continue;
        if (turns !== place + 1 || name !== passage) return `turn ${place + 1} should be ${passage}; turn ${turns} is ${name}`;
        for (const action of actions) {
          if (action === jump && where()[0] > turns) break;
          if (!(await take(action, action === actions.at(-1) && steps[place + 1]?.[0]))) {
            return `${passage} has no “${action}”, only ${links().map((link) => link.textContent).join(" | ")}`;
          }
          await wait(/^(type|pick|Answer) /.test(action) ? 0 : /^wait\b/.test(action) ? 50 : 250);
        }
      }
      return "";
    },
    // Clicks at random, and gives each place where the player rests.
    async wander(clicks) {
      await begin();
      const seen = [where()];
      while (clicks-- && links().length && where()[0] < 50) {
        anyOf(links()).click();
        await wait(250);
        seen.push(where());
      }
      return seen;
    },
  };
})();
