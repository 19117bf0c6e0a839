// Plays ink stories in inkjs. It reads one request a line, as JSON, and answers each on a line.
// A turn is the text that was printed, the places of the choices on offer, and how the story stopped if it did.
const fs = require("fs");
const path = require("path");
const { Compiler, CompilerOptions } = require(path.resolve(process.argv[2], "node_modules/inkjs/dist/ink-full.js"));

const LONGEST_TURN = 5000; // lines
let story, error, places;

function open({ file }) {
  const read = (name) => fs.readFileSync(path.resolve(path.dirname(file), name), "utf8").replace(/^\uFEFF/, "");
  const files = { ResolveInkFilename: (name) => name, LoadInkFileContents: read };
  const errors = [];
  const note = (message, kind) => kind === 2 && errors.push(message);
  try {
    story = new Compiler(read(path.basename(file)), new CompilerOptions(null, [], false, note, files)).Compile();
  } catch (thrown) {
    return { refused: errors[0] || String(thrown) };
  }
  story.allowExternalFunctionFallbacks = true;
  story.onError = (message, kind) => kind === 2 && (error = message);
  places = new Map();
  return { refused: errors[0] };
}

function placeOf(choice) {
  if (!places.has(choice.sourcePath)) {
    const at = story.ContentAtPath(new choice.targetPath.constructor(choice.sourcePath)).obj.debugMetadata;
    places.set(choice.sourcePath, `${path.basename(at.fileName || "")}:${at.startLineNumber}`);
  }
  return places.get(choice.sourcePath);
}

function begin(seed) {
  story.ResetState();
  story.state.storySeed = seed;
  error = undefined;
}

function turn() {
  let text = "";
  try {
    for (let lines = 0; story.canContinue && lines < LONGEST_TURN; lines++) text += story.Continue();
  } catch (thrown) {
    error = String(thrown);
  }
  const offers = error || story.canContinue ? [] : story.currentChoices.map(placeOf);
  return { text, offers, stop: error || (story.canContinue ? "endless" : offers.length ? "" : "end") };
}

// Random plays. With `quiet`, only the choices that were taken are told.
function wander({ plays, turns, quiet }) {
  let bits = 1;
  const below = (count) => (bits = (bits * 48271) % 2147483647) % count;
  const found = [];
  const taken = new Set();
  for (let seed = 0; seed < plays; seed++) {
    begin(seed);
    const play = [turn()];
    for (let last = play[0]; last.offers.length && play.length < turns; play.push((last = turn()))) {
      story.ChooseChoiceIndex((last.pick = below(last.offers.length)));
      taken.add(last.offers[last.pick]);
    }
    if (!quiet) found.push(play);
  }
  return quiet ? [...taken] : found;
}

// Whether these choices can be taken in turn, and the story then stops as it should, with any of so many seeds.
function replay({ picks, stop, seeds }) {
  for (let seed = 0; seed < seeds; seed++) {
    begin(seed);
    let last = turn();
    const isOffered = ([place, nth]) => {
      const index = [...last.offers.keys()].filter((at) => last.offers[at] === place)[nth];
      if (index === undefined) return false;
      story.ChooseChoiceIndex(index);
      return (last = turn());
    };
    if (picks.every(isOffered) && (!stop || (last.stop && (stop === "end") === (last.stop === "end")))) return true;
  }
  return false;
}

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const request = JSON.parse(line);
    console.log(JSON.stringify({ open, wander, replay }[request.do](request)));
  });
