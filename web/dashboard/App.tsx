// Decides what a visit may see: a shared map, a way in, or the dashboard.

import type { JSX } from "preact";
import { isRefusal, type Schemas } from "../api/client.ts";
import { useLoad } from "../api/useLoad.ts";
import { Gate, SetUp, SignIn } from "./access/Gate.tsx";
import { SharedMap } from "./map/SharedMap.tsx";
import { Shell } from "./Shell.tsx";
import { adjust, currentRoute, useRoute } from "./state/route.ts";
import { anonymousApi } from "./state/session.ts";
import { Answer, Notice } from "./ui/states.tsx";

export function App(): JSX.Element {
  const route = useRoute();
  return route.share ? <SharedMap token={route.share} key={route.share} /> : <Private />;
}

async function findSession(): Promise<Schemas["Session"]> {
  const token = currentRoute().signin;
  if (!token) return anonymousApi.get("session", {});
  adjust({ signin: undefined });
  return anonymousApi.send("post", "session", {}, { token });
}

function Private(): JSX.Element {
  const route = useRoute();
  const session = useLoad("session", findSession, route.signin);
  if (session.data) return <Shell session={session.data} onEnd={session.reload} key={session.data.csrf} />;
  if (!isRefusal(session.error)) {
    return (
      <Gate title="Opening the dashboard">
        <Answer of={session}>{() => null}</Answer>
      </Gate>
    );
  }
  if (session.error.code !== "setup_needed") return <SignIn onDone={session.reload} />;
  if (route.setup) return <SetUp token={route.setup} onDone={session.reload} />;
  return (
    <Gate title="There is no account yet">
      <Notice>
        Open the link that <code>heatlog serve</code> printed when it started. It creates the first admin.
      </Notice>
    </Gate>
  );
}
