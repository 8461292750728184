// Reads glTF files with three.js, three-vrm and Khronos's validator. One JSON request a line, and one answer.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin, VRMLookAtQuaternionProxy } from "@pixiv/three-vrm-animation";
import validator from "gltf-validator";
import { AnimationMixer, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

function load(path, ...plugins) {
  // Node cannot decode pictures.
  const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
  for (const Plugin of plugins) loader.register((parser) => new Plugin(parser));
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

function play(scene, clip, { times, skin }, nameOf, finish = () => ({})) {
  const mixer = new AnimationMixer(scene);
  // The mixer would loop at the last key.
  clip.duration += 1;
  mixer.clipAction(clip).play();
  return times.map((time) => {
    mixer.setTime(time);
    const moment = { joints: {}, face: {}, skin: [], ...finish() };
    scene.updateMatrixWorld(true);
    scene.traverse((node) => {
      moment.joints[nameOf(node)] = node.getWorldPosition(new Vector3()).toArray();
      for (const [name, index] of Object.entries(node.morphTargetDictionary ?? {}))
        moment.face[name] = node.morphTargetInfluences[index];
      if (!skin || !node.isMesh || time !== times.at(-1)) return;
      for (const index of new Set(node.geometry.index.array))
        moment.skin.push(node.localToWorld(node.getVertexPosition(index, new Vector3())).toArray());
    });
    return moment;
  });
}

/** FBX2glTF names a morph target's accessor, and not the target. */
function nameTargetsByAccessor(scene, { associations, json }) {
  scene.traverse((node) => {
    if (node.morphTargetDictionary?.[0] === undefined) return;
    const { meshes, primitives } = associations.get(node);
    const { targets } = json.meshes[meshes].primitives[primitives];
    node.morphTargetDictionary = Object.fromEntries(
      targets.map(({ POSITION }, index) => [json.accessors[POSITION].name, index]),
    );
  });
}

const readers = {
  async validate({ path }) {
    const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(path)));
    return issues.messages.filter(({ severity }) => severity <= 1);
  },

  async gltf(request) {
    const { scene, animations, parser } = await load(request.path);
    nameTargetsByAccessor(scene, parser);
    // In a scene of several actors, names go as `ada/hips`.
    const top = (node) => (node.parent === scene ? node : top(node.parent));
    const nameOf = (node) =>
      request.scene && node.isBone ? `${top(node).name}/${node.userData.name}` : node.userData.name;
    const scales = () => ({ scales: Object.fromEntries(scene.children.map((n) => [n.name, n.scale.x])) });
    return play(scene, animations[0], request, nameOf, scales);
  },

  async vrma(request) {
    const { vrm } = (await load(request.avatar, VRMLoaderPlugin)).userData;
    const [animation] = (await load(request.path, VRMAnimationLoaderPlugin)).userData.vrmAnimations;
    vrm.scene.add(Object.assign(new VRMLookAtQuaternionProxy(vrm.lookAt), { name: "gaze" }));
    const weights = () => vrm.expressionManager.expressions.map((e) => [e.expressionName, e.weight]);
    return play(vrm.scene, createVRMAnimationClip(animation, vrm), request, (node) => node.name, () => {
      vrm.update(0);
      return { expressions: Object.fromEntries(weights()), gaze: [vrm.lookAt.yaw, vrm.lookAt.pitch] };
    });
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(`\nANSWER ${JSON.stringify(await readers[request.reader](request))}`);
}
