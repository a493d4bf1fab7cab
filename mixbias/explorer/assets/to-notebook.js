// Python is a notebook's kernel. The page is in a frame, and frame.js passes its questions on.
function ask(state) {
  const {port1, port2} = new MessageChannel()
  parent.postMessage(state, "*", [port2])
  return new Promise((resolve, reject) => {
    port1.onmessage = ({data}) => data === null
      ? reject(new Error("Python does not answer. It is busy, or this cell must be run again."))
      : resolve(data)
  })
}
