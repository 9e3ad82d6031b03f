// The page. Start reading here.
//
//   app/     the state, and what changes it      stage/   draws the state with three.js
//   ui/      shows the state in panels           worker/  runs the library, off this thread

import { render } from "preact";
import { compileLibrary } from "./app/engine.ts";
import { listenToDrops, listenToKeys, listenToPointer } from "./app/input.ts";
import { present } from "./app/presenter.ts";
import { keepAnswersFresh } from "./app/questions.ts";
import { Session } from "./app/session.ts";
import { Store } from "./app/state.ts";
import { Tools } from "./app/tools.ts";
import { messageOf } from "./model.ts";
import { Stage } from "./stage/stage.ts";
import { Page } from "./ui/page.tsx";

declare global {
  interface Window {
    /** For the browser's console, and for the tests. */
    viewer: Session;
  }
}

function start(): void {
  const session = (window.viewer = new Session(new Store(), new Stage(), compileLibrary()));
  const tools = new Tools(session);
  present(session);
  keepAnswersFresh(session);
  listenToPointer(session, tools);
  listenToKeys(session, tools);
  listenToDrops(session);
  render(<Page session={session} tools={tools} />, document.body);
  void session.openVillage();
}

try {
  start();
} catch (error) {
  render(<p class="fatal">The viewer needs WebGL 2, and cannot start: {messageOf(error)}</p>, document.body);
}
