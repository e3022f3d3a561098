#include "input/audio/framing.hpp"

#include <cctype>

#include "input/audio/ffmpeg.hpp"

namespace coverseek::audio {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view ogg_page = "OggS\0"sv;
constexpr std::string_view first_ogg_page = "OggS\0\2"sv;                    // of a stream
constexpr std::string_view asf_header = "\x30\x26\xB2\x75\x8E\x66\xCF\x11";  // starts a WMA file
constexpr std::int64_t largest_ogg_page = 65'307;

/// Where the link after the one at `start` begins, or else the size of the file.
std::int64_t next_ogg_link(const FileRange& file, std::int64_t start) {
  // A link opens with the first page of each of its streams.
  while (file.bytes(start, std::ssize(first_ogg_page)) == first_ogg_page)
    start = file.find(ogg_page, start + 1);
  return file.find(first_ogg_page, start);
}

std::int64_t next_flac_link(const FileRange& file, std::int64_t start) {
  // The signature is followed by a byte of flags and the length of the first block, always 34.
  do {
    start = file.find("fLaC", start + 1);
  } while (start < file.size() && file.bytes(start + 5, 3) != "\0\0\x22"sv);
  return start;
}

bool starts_with_chunk(std::string_view bytes, std::int64_t room) {
  const auto printable = [](unsigned char c) { return std::isprint(c) != 0; };
  if (bytes.size() < 8 || !std::ranges::all_of(bytes.substr(0, 4), printable)) return false;
  // Formats differ in byte order. Wave64 names its chunks with GUIDs, most of which end alike.
  return std::min<std::int64_t>(AV_RL32(&bytes[4]), AV_RB32(&bytes[4])) <= room ||
         bytes.substr(4).starts_with("\xF3\xAC\xD3\x11");
}

}  // namespace

std::vector<FileRange> split_chain(const FileRange& file) {
  const std::string head = file.bytes(0, largest_ogg_page);
  const bool is_flac = head.starts_with("fLaC");
  if (!is_flac && head.find(ogg_page) == std::string::npos) return {file};
  std::vector<FileRange> links;
  for (std::int64_t start = 0, end = 0; start < file.size(); start = end) {
    end = is_flac ? next_flac_link(file, start) : next_ogg_link(file, start);
    links.push_back(file.slice(start, end));
  }
  return links;
}

std::int64_t find_restart(const FileRange& file, std::string_view format, std::int64_t offset) {
  if (offset == 0) return file.size();
  // Every block of WavPack has a header, so this also finds the way past damage in one.
  static constexpr std::pair<std::string_view, std::string_view> headers[] = {
      {"wav", "RIFF"},       {"aiff", "FORM"}, {"wv", "wvpk"},     {"tta", "TTA1"},
      {"caf", "caff\0\1"sv}, {"flv", "FLV\1"}, {"asf", asf_header}};
  for (const auto& [name, header] : headers) {
    if (format == name) return file.find(header, offset);
  }
  return file.size();
}

std::int64_t stated_size(const FileRange& file) {
  const std::string header = file.bytes(0, 4096);
  // The 8 bytes at `distance` from the first `mark`, or zeros.
  const auto field = [&](std::string_view mark, std::size_t distance) -> const char* {
    const std::size_t at = header.find(mark);
    const bool whole = at != header.npos && at + distance + 8 <= header.size();
    return whole ? &header[at + distance] : "\0\0\0\0\0\0\0\0";
  };
  std::uint64_t size = 0;
  if (header.starts_with("RIFF")) size = AV_RL32(field("RIFF", 4));
  if (header.starts_with("RF64")) size = AV_RL64(field("ds64", 8));
  if (header.starts_with("riff")) size = AV_RL64(field("riff", 16));  // Wave64
  if (header.starts_with(asf_header)) size = AV_RL64(field("\xA1\xDC\xAB\x8C", 40));
  if (header.starts_with("\x1A\x45\xDF\xA3"))  // Matroska, whose segment's size takes 7 bytes
    size = AV_RB64(field("\x18\x53\x80\x67\x01", 4)) % (1ULL << 56);
  // A writer that streams cannot know the size, and states about 0, 2 GiB, 4 GiB or far more.
  const std::uint64_t rest = size % 0x80000000;
  return rest > 1024 && rest < 0x7fff0000 && size < 1ULL << 48 ? static_cast<std::int64_t>(size)
                                                               : 0;
}

bool is_trailer(const FileRange& file, std::int64_t offset) {
  const std::int64_t room = file.size() - offset;
  const std::string start = file.bytes(offset, 32);
  // Up to 7 bytes may pad the samples.
  for (std::size_t padding = 0; padding < std::min<std::size_t>(8, start.size()); ++padding) {
    const std::string_view rest = std::string_view(start).substr(padding);
    if (starts_with_chunk(rest, room) || rest.starts_with("ID3") || rest.starts_with("APETAGEX"))
      return true;
    if (rest[0] != '\0') break;
  }
  for (std::string block; !(block = file.bytes(offset, 1 << 16)).empty(); offset += 1 << 16) {
    if (block.find_first_not_of('\0') != std::string::npos) return false;
  }
  return true;
}

}  // namespace coverseek::audio
