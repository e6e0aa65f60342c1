import { Component, Suspense, createContext, createElement as h, memo, use, useContext, useState } from "react";
import { createRoot } from "react-dom/client";

const Theme = createContext("light");
const loaded = new Promise((resolve) => (window.finishLoading = resolve));

function Counter({ label }) {
  const [count, setCount] = useState(0);
  return h("button", { className: useContext(Theme), onClick: () => setCount(count + 1) }, h(Label, { text: `${label} ${count}` }), h(Icon));
}

function Label({ text }) {
  return text;
}

const Icon = memo(function Icon() {
  return null;
});

function Slow() {
  return use(loaded);
}

class App extends Component {
  state = { password: "hunter2" };
  render() {
    return h(Theme, { value: "dark" }, h(Counter, { key: "a", label: "Apples" }), h(Counter, { key: "b", label: "Pears" }), h(Suspense, { fallback: "Waiting" }, h(Slow)));
  }
}

createRoot(document.getElementById("root")).render(h(App));
