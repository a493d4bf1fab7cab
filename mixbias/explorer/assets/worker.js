// Runs the library on Pyodide. Nothing that the page asks leaves the browser.
let python, answer, proving = false

async function fetched(name) {
  const response = await fetch(name)
  if (!response.ok) throw new Error(`${name}: ${response.status}`)
  return response.arrayBuffer()
}

async function started(folder) {
  const indexURL = new URL(folder, location.href).href
  return (await import(`${indexURL}pyodide.mjs`)).loadPyodide({indexURL})
}

async function load(part, {pyodide, compiled}) {
  const name = compiled[part], bundled = name.endsWith(".whl")
  const [ready, ...archives] = await Promise.all(
    [python ?? started(pyodide), fetched(`${part}.zip`), ...bundled ? [fetched(name)] : []])
  python = ready
  const extractDir = python.runPython("import site; site.getsitepackages()[0]")
  for (const archive of archives) python.unpackArchive(archive, "zip", {extractDir})
  if (!bundled) {
    await python.loadPackage("micropip")
    await python.pyimport("micropip").install.callKwargs(name, {deps: false})
  }
  python.runPython("import importlib; importlib.invalidate_caches()")
}

onmessage = async ({data: {state, settings}}) => {
  const {tab, claim, theorem} = JSON.parse(state)
  try {
    if (!answer) {
      postMessage({loading: "Loading Python into this browser…"})
      await load("first", settings)
      answer = python.pyimport("mixbias.explorer.showing").answer
    }
    if (!proving && tab === "verify" && (claim || theorem)) {
      postMessage({loading: "Loading SymPy and z3…"})
      await load("proofs", settings)
      python.pyimport("mixbias.proofs.catalogue")
      proving = true
    }
    postMessage({})
    postMessage({text: answer(state)})
  } catch (error) {
    postMessage({failure: String(error).trim().split("\n").at(-1)})
  }
}
