// Runs automatic coverage on plain numbers, without a browser: stagings on stdin, and cameras on stdout.
import { readFileSync } from "node:fs";
import { Box3, Matrix4, Vector3 } from "three";
import { Coverage } from "../../clients/web/src/coverage/coverage";

const point = (numbers) => new Vector3(...numbers);

function cover({ aspect, boxes, steps }) {
  const coverage = new Coverage();
  const solids = boxes.map(([low, high]) => ({ box: new Box3(point(low), point(high)), toOwn: new Matrix4() }));
  return steps.map(({ timeS, cut, events, players }) => {
    if (cut) coverage.restart();
    for (const event of events) coverage.hear(event);
    const placed = players.map((p) => ({ ...p, eyes: point(p.eyes), ahead: point(p.ahead), hips: point(p.hips) }));
    const shot = coverage.follow({ timeS, aspect, players: placed, solids });
    return { ...shot, position: shot.position.toArray(), target: shot.target.toArray() };
  });
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(cover)));
