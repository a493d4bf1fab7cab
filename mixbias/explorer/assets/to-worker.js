// Python is Pyodide, in a worker, so that the page stays live while it thinks.
const MOST_SECONDS = 60
let worker = null

function ask(state) {
  const say = words => document.getElementById("waiting").textContent = words
  return new Promise((resolve, reject) => {
    let timer
    const stop = () => (clearTimeout(timer), worker?.terminate(), worker = null)
    if (location.protocol === "file:") throw new Error("This page must be opened from a web server.")
    worker ??= new Worker("worker.js", {type: "module"})
    worker.onerror = () => (stop(), reject(new Error("Python could not be loaded.")))
    worker.onmessage = ({data: {loading, text, failure}}) => {
      clearTimeout(timer)
      if (text) return resolve(text)
      if (failure) return stop(), reject(new Error(`Python could not be loaded (${failure}).`))
      say(loading ?? "Waiting for Python…")
      // z3 has no clock of its own in a browser, and only ending the worker can stop it.
      const error = `Python did not finish within ${MOST_SECONDS} seconds, so this is undecided.`
      if (!loading) timer = setTimeout(() => (stop(), resolve(JSON.stringify({error}))), 1000 * MOST_SECONDS)
    }
    worker.postMessage({state, settings})
  })
}
