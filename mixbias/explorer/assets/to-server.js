// Python is a server on this computer.
async function ask(state) {
  const response = await fetch("show", {method: "POST", body: state}).catch(() => null)
  if (!response) throw new Error("Python does not answer. Is mixbias explore still running?")
  if (!response.ok) return JSON.stringify({error: `Python refused this: ${response.statusText}.`})
  return response.text()
}
