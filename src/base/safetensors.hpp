#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/file.hpp"

namespace coverseek {

/// The content of a safetensors file. The tensors' bytes belong to someone else, and need not be
/// aligned.
struct Safetensors {
  struct Tensor {
    std::string type;  ///< such as "F32" or "U64"
    std::vector<std::size_t> shape;
    Bytes data;
  };

  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;

  static Safetensors parse(Bytes file);
  void write(const Writer& write) const;
};

}  // namespace coverseek
