// The page owns the state. `ask` takes it to Python, and what comes back is shown.

const $ = id => document.getElementById(id)
const all = selector => [...document.querySelectorAll(selector)]
const pause = milliseconds => new Promise(resolve => setTimeout(resolve, milliseconds))
const REST = 200, RETRY = 1500
// What a new preset leaves as it is.
const KEPT = ["samples", "shares", "claim", "theorem"]
const hasAddress = location.protocol !== "about:"

let state, shown, edits = 0, running = null, painting = null, addressing = null

const tab = () => ["classify", "verify"].includes(state.tab) ? state.tab : "explore"

function change(next) {
  state = Object.fromEntries(Object.entries(next).filter(([, value]) => value !== undefined))
  edits += 1
  for (const main of all("main")) main.hidden = main.id !== tab()
  for (const button of all("[data-tab]")) button.ariaCurrent = button.dataset.tab === tab()
  // Browsers limit how often the address may change, so a drag writes it a few times a second.
  addressing ??= setTimeout(writeAddress, 300)
  running ??= catchUp().finally(() => running = null)
}

function writeAddress() {
  clearTimeout(addressing)
  addressing = null
  if (hasAddress) history.replaceState(null, "", `#${new URLSearchParams(state)}`)
}

function readAddress() {
  const given = location.hash.includes("=") && new URLSearchParams(location.hash.slice(1))
  change(given ? Object.fromEntries(given) : settings.start)
  $("claim").value = state.claim ?? $("claim").value
}

function edit({key, holds}, value) {
  if (value === null) return change(state)
  if (key !== "preset") return change({...holds, ...state, [key]: value})
  if (value !== "own") change({preset: value, ...Object.fromEntries(KEPT.map(key => [key, state[key]]))})
}

// One question is out at a time. Edits made meanwhile share the next, so a drag builds no queue.
async function catchUp() {
  let answered = null, step = 0
  await null
  while (answered !== edits || step) {
    if (answered !== edits) step = 0
    const asked = edits, name = tab(), table = name === "classify" ? $("table").value : undefined
    document.body.ariaBusy = !step
    let reply
    try {
      reply = JSON.parse(await ask(JSON.stringify({...state, table, step})))
    } catch (error) {
      $("trouble").textContent = `${error.message} What is shown is out of date. Trying again…`
      await pause(RETRY)
      continue
    }
    $("trouble").textContent = ""
    if (name === tab()) {
      $(name).querySelector(".error").textContent = reply.error ?? ""
      for (const part of $(name).querySelectorAll(".result")) part.inert = Boolean(reply.error)
      // Controls would be pulled back by the answer to an older state.
      if (reply.controls && asked === edits) showControls(reply.controls, edit)
      await TABS[name](reply)
    }
    answered = asked
    if (asked === edits) await painting
    step = reply.working ? step + 1 : 0
    for (let rested = 0; step === 1 && rested < REST && asked === edits; rested += 10) await pause(10)
  }
  document.body.ariaBusy = false
}

const TABS = {
  async explore(reply) {
    shown = reply
    $("working").textContent = reply.working ?? ""
    if (!$("sentence").textContent) $("heading").textContent = ""  // No longer "Starting…".
    if (reply.error) return
    for (const id of ["heading", "sentence", "warning", "code"]) $(id).textContent = reply[id]
    $("key").replaceChildren(...reply.key.map(([sign, colour, name]) =>
      element("span", {}, element("b", {style: `color: ${colour}`, ariaHidden: true}, sign), ` ${name}`)))
    // The curve gets a frame to itself. The others are painted while Python works on the next move.
    const {bias, ...others} = reply.charts
    await painting
    await drawChart("bias", bias)
    painting = Promise.all(Object.entries(others).map(([name, chart]) => drawChart(name, chart)))
  },
  classify({sentence = "", rows = [], csv}) {
    $("cases").hidden = !csv
    $("counts").textContent = sentence
    $("sets").replaceChildren(...rows.map((row, at) =>
      element("tr", {}, ...row.map(cell => element(at ? "td" : "th", {}, cell)))))
    $("save-cases").onclick = () => download("cases.csv", new Blob(["\ufeff", csv], {type: "text/csv"}))
  },
  verify({html = ""}) {
    $("theorem").value = state.theorem ?? ""
    $("proof").innerHTML = html
  },
}

// Runs `work`, while the button says what is happening.
async function announce(button, words, work) {
  button.dataset.label ??= button.textContent
  button.textContent = words
  await work().catch(() => button.textContent = "Not allowed here")
  await pause(1000)
  button.textContent = button.dataset.label
}

async function copy(text) {
  // Pages on plain http, and in a notebook's frame, may have no clipboard but the old one.
  try {
    await navigator.clipboard.writeText(text)
  } catch (error) {
    const field = document.body.appendChild(element("textarea", {value: text, style: "position: fixed; top: 0"}))
    field.select()
    const copied = document.execCommand("copy")
    field.remove()
    if (!copied) throw error
  }
}

function readFile(file) {
  const reader = new FileReader()
  reader.onload = () => {
    $("table").value = reader.result
    change({...state, tab: "classify"})
  }
  if (file) reader.readAsText(file)
}

const prove = (key, value) => {
  $("proof").replaceChildren()
  change({...state, claim: undefined, theorem: undefined, [key]: value})
}

for (const button of all("[data-tab]")) button.onclick = () => change({...state, tab: button.dataset.tab})
for (const button of all("[data-save]")) {
  button.onclick = () => announce(button, "Saving…", async () => {
    await running  // So that a simulation that is still running is in the figure.
    await SAVERS[button.dataset.save](await figureAsSvg(shown))
  })
}
$("copy-code").onclick = ({target}) => announce(target, "Copied", () => copy($("code").textContent))
$("copy-link").onclick = ({target}) => announce(target, "Copied", () => (writeAddress(), copy(location.href)))
$("copy-link").hidden = !hasAddress
$("table").oninput = () => change(state)
$("file").onchange = ({target}) => (readFile(target.files[0]), target.value = "")
$("claiming").onsubmit = event => (event.preventDefault(), prove("claim", $("claim").value))
$("theorem").onchange = ({target}) => prove("theorem", target.value)
$("proof").onclick = ({target}) => target.dataset.theorem && prove("theorem", target.dataset.theorem)
addEventListener("dragover", event => event.dataTransfer.types.includes("Files") && event.preventDefault())
addEventListener("drop", event => event.dataTransfer.files.length && (event.preventDefault(), readFile(event.dataTransfer.files[0])))
for (const done of ["change", "click", "beforeunload"]) addEventListener(done, () => addressing && writeAddress())
addEventListener("hashchange", readAddress)
readAddress()
