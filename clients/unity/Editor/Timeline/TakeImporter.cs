using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.Playables;
using UnityEngine.Timeline;

namespace Offbook
{
    /// <summary>Lays the FBX and WAV files of an exported take on a new Timeline, in the open scene.</summary>
    public static class TakeImporter
    {
        const string Title = "Lay a Take on a Timeline";

        [MenuItem("Tools/Offbook/" + Title + "...")]
        static void Choose()
        {
            string folder = EditorUtility.OpenFolderPanel("The folder that `offbook export` wrote", "", "");
            if (folder == "") return;
            try
            {
                Selection.activeGameObject = Import(folder).gameObject;
            }
            catch (IOException error)
            {
                EditorUtility.DisplayDialog(Title, error.Message, "OK");
            }
        }

        /// <summary>The files are copied to a new folder under Assets, so nothing is replaced.</summary>
        public static PlayableDirector Import(string exportFolder)
        {
            string[] models = Directory.GetFiles(exportFolder, "*.fbx").OrderBy(path => path, StringComparer.Ordinal).ToArray();
            if (models.Length == 0)
                throw new FileNotFoundException($"{exportFolder} has no FBX. Run `offbook export TAKE -o FOLDER --format fbx,wav`.");
            string name = new DirectoryInfo(exportFolder).Name;
            string folder = AssetDatabase.GUIDToAssetPath(AssetDatabase.CreateFolder("Assets", name));

            // Tracks are saved inside the timeline only if it is an asset before they are made.
            var timeline = ScriptableObject.CreateInstance<TimelineAsset>();
            AssetDatabase.CreateAsset(timeline, $"{folder}/{name}.playable");
            var director = new GameObject(name).AddComponent<PlayableDirector>();
            Undo.RegisterCreatedObjectUndo(director.gameObject, Title);
            director.playableAsset = timeline;
            string textures = AssetDatabase.GUIDToAssetPath(AssetDatabase.CreateFolder(folder, "Textures"));
            foreach (string model in models)
            {
                string asset = CopyIn(model, folder);
                ExtractTextures(asset, textures);
                GameObject character = AddMotion(director, timeline, asset);
                string sound = Path.ChangeExtension(model, ".wav");
                if (File.Exists(sound)) AddVoice(director, timeline, CopyIn(sound, folder), character);
            }
            EditorUtility.SetDirty(timeline);
            AssetDatabase.SaveAssets();
            return director;
        }

        static string CopyIn(string file, string folder)
        {
            string asset = $"{folder}/{Path.GetFileName(file)}";
            File.Copy(file, asset);
            AssetDatabase.ImportAsset(asset);
            return asset;
        }

        /// <summary>Unity does not use the textures inside an FBX, so until this the model is white.</summary>
        static void ExtractTextures(string asset, string folder)
        {
            if (!((ModelImporter)AssetImporter.GetAtPath(asset)).ExtractTextures(folder)) return;
            AssetDatabase.Refresh();
            AssetDatabase.ImportAsset(asset, ImportAssetOptions.ForceUpdate);
        }

        static GameObject AddMotion(PlayableDirector director, TimelineAsset timeline, string asset)
        {
            ImportAsHumanoid((ModelImporter)AssetImporter.GetAtPath(asset));
            AnimationClip motion = AssetDatabase.LoadAllAssetRepresentationsAtPath(asset).OfType<AnimationClip>().FirstOrDefault();
            if (motion == null) throw new IOException($"Unity found no animation in {asset}. Its Rig tab may say why.");
            var character = (GameObject)PrefabUtility.InstantiatePrefab(AssetDatabase.LoadAssetAtPath<GameObject>(asset), director.transform);
            Animator animator = character.GetComponent<Animator>();
            animator.cullingMode = AnimatorCullingMode.AlwaysAnimate;

            var track = timeline.CreateTrack<AnimationTrack>(null, character.name);
            TimelineClip clip = track.CreateClip(motion);
            clip.start = 0;
            ((AnimationPlayableAsset)clip.asset).removeStartOffset = false;
            timeline.editorSettings.frameRate = motion.frameRate;
            director.SetGenericBinding(track, animator);
            return character;
        }

        /// <summary>With the travel kept in the pose, so that the actors stay where they were to one another.</summary>
        static void ImportAsHumanoid(ModelImporter importer)
        {
            importer.animationType = ModelImporterAnimationType.Human;
            importer.avatarSetup = ModelImporterAvatarSetup.CreateFromThisModel;
            importer.animationCompression = ModelImporterAnimationCompression.Off;
            ModelImporterClipAnimation[] clips = importer.defaultClipAnimations;
            foreach (ModelImporterClipAnimation clip in clips)
            {
                clip.lockRootRotation = clip.lockRootHeightY = clip.lockRootPositionXZ = true;
                clip.keepOriginalOrientation = clip.keepOriginalPositionY = clip.keepOriginalPositionXZ = true;
            }
            importer.clipAnimations = clips;
            importer.SaveAndReimport();
        }

        static void AddVoice(PlayableDirector director, TimelineAsset timeline, string asset, GameObject character)
        {
            AudioSource source = character.AddComponent<AudioSource>();
            source.playOnAwake = false;
            var track = timeline.CreateTrack<AudioTrack>(null, character.name + " (voice)");
            track.CreateClip(AssetDatabase.LoadAssetAtPath<AudioClip>(asset)).start = 0;
            director.SetGenericBinding(track, source);
        }
    }
}
