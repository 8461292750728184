// The peer for three.py: three.js doing forward kinematics, CCD IK on four limbs, and forward kinematics again.
// Reads {bones, parents, offsets, actors} as JSON, then answers each line with the time of that many ticks.
import { createInterface } from "node:readline";
import * as THREE from "../../clients/web/node_modules/three/build/three.module.js";
import { CCDIKSolver } from "../../clients/web/node_modules/three/examples/jsm/animation/CCDIKSolver.js";

const ITERATIONS = 10;
const LIMBS = ["left", "right"].flatMap((side) => [
  [`${side}Hand`, `${side}LowerArm`, `${side}UpperArm`],
  [`${side}Foot`, `${side}LowerLeg`, `${side}UpperLeg`],
]);

function makeActor(rig) {
  const bones = rig.offsets.map((offset) => new THREE.Bone().translateOnAxis(new THREE.Vector3(...offset), 1));
  const mesh = new THREE.SkinnedMesh();
  bones.forEach((bone, i) => (bones[rig.parents[i]] ?? mesh).add(bone));
  mesh.updateMatrixWorld();
  const limbs = LIMBS.map((names) => {
    const [effector, ...links] = names.map((name) => rig.bones.indexOf(name));
    const root = bones[links[1]].getWorldPosition(new THREE.Vector3());
    const centre = bones[effector].getWorldPosition(new THREE.Vector3()).lerp(root, 0.25);
    const target = bones.push(new THREE.Bone()) - 1;
    mesh.add(bones[target]);
    return { effector, target, centre, iteration: ITERATIONS, links: links.map((index) => ({ index })) };
  });
  mesh.bind(new THREE.Skeleton(bones));
  return { mesh, bones, limbs, solver: new CCDIKSolver(mesh, limbs) };
}

function step({ mesh, bones, limbs, solver }, phase) {
  for (const { target, centre } of limbs) {
    const [sine, cosine] = [0.05 * Math.sin(phase), 0.05 * Math.cos(phase)];
    bones[target].position.set(centre.x + sine, centre.y + cosine, centre.z + 2 * sine);
  }
  mesh.updateMatrixWorld();
  solver.update();
  mesh.updateMatrixWorld();
}

function meanErrorM(actors) {
  const place = (bone) => bone.getWorldPosition(new THREE.Vector3());
  const errors = actors.flatMap(({ bones, limbs }) =>
    limbs.map(({ effector, target }) => place(bones[effector]).distanceTo(place(bones[target]))),
  );
  return errors.reduce((a, b) => a + b) / errors.length;
}

let actors;
let tick = 0;
for await (const line of createInterface({ input: process.stdin })) {
  if (!actors) {
    const rig = JSON.parse(line);
    actors = Array.from({ length: rig.actors }, () => makeActor(rig));
    continue;
  }
  const start = process.cpuUsage();
  for (const end = tick + Number(line); tick < end; tick++) {
    actors.forEach((actor, i) => step(actor, i + tick / 10));
  }
  const { user, system } = process.cpuUsage(start);
  console.log(JSON.stringify({ seconds: (user + system) / 1e6, error_m: meanErrorM(actors), version: THREE.REVISION }));
}
