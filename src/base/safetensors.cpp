#include "base/safetensors.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/portable.hpp"

namespace coverseek {
namespace {

constexpr std::size_t longest_header = std::size_t{1} << 20;
constexpr const char* metadata_key = "__metadata__";

/// The library would convert a float or a negative number without a check.
std::vector<std::size_t> parse_sizes(const nlohmann::json& list) {
  for (const auto& size : list) {
    if (!size.is_number_unsigned()) fail("its header is damaged: a size is not a whole number");
  }
  return list.get<std::vector<std::size_t>>();
}

Safetensors::Tensor parse_tensor(const std::string& name, const nlohmann::json& entry, Bytes data) {
  Safetensors::Tensor tensor{entry.at("dtype"), parse_sizes(entry.at("shape")), {}};
  const std::vector<std::size_t> offsets = parse_sizes(entry.at("data_offsets"));
  if (offsets.size() != 2) fail("its header is damaged: '{}' needs two offsets", name);
  const std::size_t begin = offsets[0];
  const std::size_t end = offsets[1];
  if (begin > end || end > data.size()) fail("the file is truncated: '{}' is cut short", name);
  tensor.data = data.subspan(begin, end - begin);
  return tensor;
}

}  // namespace

Safetensors Safetensors::parse(Bytes file) try {
  std::uint64_t length = 0;
  if (file.size() > sizeof length) std::memcpy(&length, file.data(), sizeof length);
  if (length == 0 || length > longest_header || file[sizeof length] != std::byte{'{'}) {
    fail("is not a safetensors file, so it is not a model");
  }
  const Bytes rest = file.subspan(sizeof length);
  if (length > rest.size()) fail("the file is truncated inside its header");

  Safetensors content;
  const auto header = nlohmann::json::parse(text_in(rest.first(length)));
  for (const auto& [name, entry] : header.items()) {
    if (name == metadata_key) {
      entry.get_to(content.metadata);
    } else {
      content.tensors[name] = parse_tensor(name, entry, rest.subspan(length));
    }
  }
  return content;
} catch (const nlohmann::json::exception&) {
  fail("its header is damaged");
}

void Safetensors::write(const Writer& write) const {
  nlohmann::json header{{metadata_key, metadata}};
  std::size_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    header[name] = {{"dtype", tensor.type},
                    {"shape", tensor.shape},
                    {"data_offsets", {offset, offset + tensor.data.size()}}};
    offset += tensor.data.size();
  }
  std::string text = header.dump();
  text.resize(round_up(text.size(), 8), ' ');
  const std::uint64_t length[] = {text.size()};
  write(bytes_of(length));
  write(bytes_of(text));
  for (const auto& [name, tensor] : tensors) write(tensor.data);
}

}  // namespace coverseek
