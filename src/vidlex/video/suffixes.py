"""What a file's suffix says about whether it is a video."""


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


VIDEO = _suffixes(
    "3g2 3gp 3gpp asf avi divx dv f4v flv gif h264 h265 hevc ivf m1v m2t m2ts m2v m4v mjpeg mjpg "
    "mkv mov mp4 mpe mpeg mpg mxf nut ogm ogv qt rmvb vob webm wmv wtv y4m"
)
# These have another use too, such as TypeScript or sound, so the content decides.
OFTEN_VIDEO = _suffixes("mod mts ogg rm swf tod ts")
PLAYLIST = _suffixes("asx avs ffconcat m3u m3u8 mpd pls sdp strm url vpy xspf")
NOT_VIDEO = _suffixes(
    "csv htm html json jsonl log md ods parquet pdf rst tsv txt xls xlsx xml yaml yml "  # tables
    "ass idx lrc sbv srt ssa sub ttml vtt "  # subtitles
    "arrow ckpt h5 hdf5 mat npy npz onnx pickle pkl pt pth safetensors tfrecord "  # features
    "avif bmp dng heic heif ico jpeg jpg pgm png ppm psd svg thm tif tiff webp "  # pictures
    "aac aiff flac m4a mp3 opus wav wma "  # sound
    "db doc docx dvc ini ipynb lock py pyc sh sqlite toml "  # programs and their files
    "7z bz2 gz rar tar tgz xz zip"  # archives
)


def without_suffix(name: str) -> str:
    """Only a video's suffix is taken off: a dot may be part of an id."""
    stem, dot, suffix = name.rpartition(".")
    suffix = dot + suffix.lower()
    return stem if suffix in VIDEO or suffix in OFTEN_VIDEO else name
