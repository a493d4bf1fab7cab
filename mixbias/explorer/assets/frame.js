// The notebook's half of the widget. A frame keeps the page's style and keys apart from the notebook's.
const PATIENCE = 10_000

function render({model, el}) {
  const waiting = new Map()
  const receive = ({id, text}) => waiting.get(id)?.(text)
  const ask = (question, patience) => new Promise(resolve => {
    const id = Math.random().toString(36)
    waiting.set(id, text => (waiting.delete(id), resolve(text)))
    if (patience) setTimeout(() => receive({id, text: null}), patience)
    model.send({id, ...question})
  })
  const frame = Object.assign(document.createElement("iframe"), {
    title: "mixbias explorer",
    srcdoc: "Waiting for Python. If nothing else is running, run this cell again.",
    style: "width: 100%; height: 760px; border: 1px solid #dde; box-sizing: border-box; background: white",
  })
  const relay = async ({source, data, ports}) => {
    if (source !== frame.contentWindow) return
    // A proof may rightly take long.
    const patience = JSON.parse(data).tab === "verify" ? 12 * PATIENCE : PATIENCE
    ports[0].postMessage(await ask({state: data}, patience))
  }
  model.on("msg:custom", receive)
  addEventListener("message", relay)
  el.append(frame)
  ask({}).then(page => frame.srcdoc = page)
  return () => (model.off("msg:custom", receive), removeEventListener("message", relay))
}

export default {render}
