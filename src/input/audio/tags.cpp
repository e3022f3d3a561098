#include "input/audio/tags.hpp"

#include <fileref.h>
#include <infotag.h>
#include <tfilestream.h>
#include <tpropertymap.h>

#include <map>

#include "coverseek/text.hpp"

namespace coverseek::audio {
namespace {

/// RIFF's specification makes ISO 8859-1 the default for INFO chunks, but FFmpeg and
/// others write UTF-8 there. Accented Latin-1 text is practically never valid as UTF-8.
class InfoText : public TagLib::RIFF::Info::StringHandler {
 public:
  [[nodiscard]] TagLib::String parse(const TagLib::ByteVector& data) const override {
    const std::string_view text(data.data(), data.size());
    return {data, valid_utf8(text) == text ? TagLib::String::UTF8 : TagLib::String::Latin1};
  }
};

/// TagLib chooses its parser by the extension. This shows it that of the file's true format.
class TypedStream : public TagLib::FileStream {
 public:
  TypedStream(const std::filesystem::path& path, const char* name)
      : FileStream(path.c_str(), /*openReadOnly=*/true), name_(name) {}

  [[nodiscard]] TagLib::FileName name() const override { return name_; }

 private:
  const char* name_;
};

/// A name for `TypedStream`, or null if TagLib does not know the format.
const char* name_for_taglib(const Container& container) {
  // By FFmpeg's name for the format or, in Ogg, for the codec. Bare AAC is tagged as MP3 is.
  static const std::map<std::string_view, const char*> formats = {
      {"aac", "a.mp3"},   {"aiff", "a.aiff"}, {"ape", "a.ape"}, {"asf", "a.wma"},
      {"flac", "a.flac"}, {"mov", "a.m4a"},   {"mp3", "a.mp3"}, {"mpc", "a.mpc"},
      {"mpc8", "a.mpc"},  {"tta", "a.tta"},   {"wav", "a.wav"}, {"wv", "a.wv"}};
  static const std::map<std::string_view, const char*> ogg_codecs = {
      {"flac", "a.oga"}, {"opus", "a.opus"}, {"speex", "a.spx"}, {"vorbis", "a.ogg"}};
  const std::string_view format = container.name().substr(0, container.name().find(','));
  const auto& names = format == "ogg" ? ogg_codecs : formats;
  const auto found = names.find(
      format == "ogg" ? avcodec_get_name(container.stream().codecpar->codec_id) : format);
  return found == names.end() ? nullptr : found->second;
}

Tags taglib_tags(const std::filesystem::path& path, const char* name) {
  static const InfoText info_text;
  TagLib::RIFF::Info::Tag::setStringHandler(&info_text);
  TypedStream stream(path, name);
  const TagLib::FileRef file(&stream, /*readAudioProperties=*/false);
  if (file.isNull() || file.tag() == nullptr) return {};
  // The properties are those of the file's main tag alone. For the commonest fields, `tag()` also
  // looks in its other tags, such as an ID3v1 beside an ID3v2.
  const TagLib::PropertyMap properties = file.file()->properties();
  const auto text = [&](const char* key, const TagLib::String& otherwise = {}) {
    const auto found = properties.find(key);
    const TagLib::String value = found == properties.end() ? "" : found->second.toString("; ");
    return (value.isEmpty() ? otherwise : value).to8Bit(/*unicode=*/true);
  };
  return {text("TITLE", file.tag()->title()), text("ARTIST", file.tag()->artist()),
          text("ALBUM", file.tag()->album()), text("COMPOSER"), text("ISRC")};
}

Tags ffmpeg_tags(const Container& container) {
  // Ogg keeps its tags with each stream. Elsewhere a stream's title is a name such as "Stereo".
  const AVDictionary* tags =
      container.name() == "ogg" ? container.stream().metadata : container.format().metadata;
  const auto text = [&](std::initializer_list<const char*> keys) -> std::string {
    for (const char* key : keys) {
      if (const AVDictionaryEntry* entry = av_dict_get(tags, key, nullptr, 0)) return entry->value;
    }
    return "";
  };
  return {text({"title"}), text({"artist", "author"}), text({"album"}), text({"composer"}),
          text({"isrc", "TSRC"})};
}

}  // namespace

Tags read_tags(const std::filesystem::path& path, const Container& container) {
  const char* name = name_for_taglib(container);
  const Tags tags = name == nullptr ? Tags() : taglib_tags(path, name);
  return tags == Tags() ? ffmpeg_tags(container) : tags;
}

}  // namespace coverseek::audio
