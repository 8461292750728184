// The signatures of UnityEditor and Timeline that the package uses. These are compiled against, and never run.
using UnityEngine;

namespace UnityEngine.Playables
{
    public abstract class PlayableAsset : ScriptableObject { }

    public class PlayableDirector : Component
    {
        public PlayableAsset playableAsset { get; set; }
        public void SetGenericBinding(Object key, Object value) { }
    }
}

namespace UnityEngine.Timeline
{
    public abstract class TrackAsset : Playables.PlayableAsset { }
    public class AnimationTrack : TrackAsset { public TimelineClip CreateClip(AnimationClip clip) => null; }
    public class AudioTrack : TrackAsset { public TimelineClip CreateClip(AudioClip clip) => null; }
    public class AnimationPlayableAsset : Playables.PlayableAsset { public bool removeStartOffset { get; set; } }
    public class TimelineClip { public double start { get; set; } public Object asset { get; set; } }

    public class TimelineAsset : Playables.PlayableAsset
    {
        public class EditorSettings { public double frameRate { get; set; } }
        public EditorSettings editorSettings => null;
        public T CreateTrack<T>(TrackAsset parent, string trackName) where T : TrackAsset, new() => null;
    }
}

namespace UnityEditor
{
    public sealed class MenuItem : System.Attribute { public MenuItem(string itemName) { } }
    public class CustomEditor : System.Attribute { public CustomEditor(System.Type inspectedType) { } }
    public sealed class CanEditMultipleObjects : System.Attribute { }
    public enum MessageType { Info, Warning }
    public static class EditorApplication { public static bool isPlaying { get; set; } }
    public static class EditorGUILayout { public static void HelpBox(string message, MessageType type) { } }
    public static class Selection { public static GameObject activeGameObject { get; set; } }
    public static class Undo { public static void RegisterCreatedObjectUndo(Object objectToUndo, string name) { } }
    public static class PrefabUtility { public static Object InstantiatePrefab(Object assetComponentOrGameObject, Transform parent) => null; }

    public class Editor : ScriptableObject
    {
        public Object target { get; set; }
        public virtual bool RequiresConstantRepaint() => false;
        public virtual void OnInspectorGUI() { }
        public bool DrawDefaultInspector() => false;
    }

    public static class EditorUtility
    {
        public static string OpenFolderPanel(string title, string folder, string defaultName) => null;
        public static bool DisplayDialog(string title, string message, string ok) => false;
        public static void SetDirty(Object target) { }
    }

    public enum ImportAssetOptions { Default, ForceUpdate }

    public static class AssetDatabase
    {
        public static string CreateFolder(string parentFolder, string newFolderName) => null;
        public static string GUIDToAssetPath(string guid) => null;
        public static void CreateAsset(Object asset, string path) { }
        public static void ImportAsset(string path, ImportAssetOptions options = ImportAssetOptions.Default) { }
        public static void Refresh() { }
        public static void SaveAssets() { }
        public static T LoadAssetAtPath<T>(string assetPath) where T : Object => null;
        public static Object[] LoadAllAssetRepresentationsAtPath(string assetPath) => null;
    }

    public class AssetImporter : Object
    {
        public static AssetImporter GetAtPath(string path) => null;
        public void SaveAndReimport() { }
    }

    public enum ModelImporterAnimationType { Human }
    public enum ModelImporterAvatarSetup { CreateFromThisModel }
    public enum ModelImporterAnimationCompression { Off }

    public class ModelImporter : AssetImporter
    {
        public ModelImporterAnimationType animationType { get; set; }
        public ModelImporterAvatarSetup avatarSetup { get; set; }
        public ModelImporterAnimationCompression animationCompression { get; set; }
        public ModelImporterClipAnimation[] defaultClipAnimations => null;
        public ModelImporterClipAnimation[] clipAnimations { get; set; }
        public bool ExtractTextures(string folderPath) => false;
    }

    public sealed class ModelImporterClipAnimation
    {
        public bool lockRootRotation { get; set; }
        public bool lockRootHeightY { get; set; }
        public bool lockRootPositionXZ { get; set; }
        public bool keepOriginalOrientation { get; set; }
        public bool keepOriginalPositionY { get; set; }
        public bool keepOriginalPositionXZ { get; set; }
    }
}
