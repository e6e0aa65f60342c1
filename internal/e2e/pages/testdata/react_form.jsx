import React, { useState } from "react";
import { createRoot } from "react-dom/client";

function Form() {
  const [state, setState] = useState({ name: "old", notes: "", day: "", shout: "", size: "s", agree: false, renders: 0 });
  const set = (changes) => setState((old) => ({ ...old, ...changes }));
  const bind = (id, format = (text) => text) => ({ id, value: state[id], onChange: (e) => set({ [id]: format(e.target.value) }) });
  return (
    <div>
      <input {...bind("name")} />
      <textarea {...bind("notes")} />
      <input type="date" {...bind("day")} />
      <input {...bind("shout", (text) => text.toUpperCase())} />
      <input id="fixed" value="fixed" onChange={() => {}} />
      <select {...bind("size")}>
        <option value="s">Small</option>
        <option value="l">Large</option>
      </select>
      <input id="agree" type="checkbox" checked={state.agree} onChange={(e) => set({ agree: e.target.checked })} />
      <button id="again" onClick={() => set({ renders: state.renders + 1 })}>Render again</button>
      <output>{JSON.stringify(state)}</output>
    </div>
  );
}

createRoot(document.body.appendChild(document.createElement("main"))).render(<Form />);
