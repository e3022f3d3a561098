#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/tx.h>
#include <libswresample/swresample.h>
}

#include <memory>
#include <new>
#include <string_view>

#include "base/fail.hpp"

namespace coverseek::audio {

template <auto free>
struct Free {
  void operator()(auto* object) const { free(&object); }
};

/// An object of FFmpeg's, whose functions for freeing take the pointer's address.
template <class T, auto free>
using Owned = std::unique_ptr<T, Free<free>>;

template <class T>
T* allocated(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

/// Returns `status` unless it is an error.
inline int require(int status, std::string_view problem) {
  if (status >= 0) return status;
  char reason[AV_ERROR_MAX_STRING_SIZE];
  av_strerror(status, reason, sizeof reason);
  fail("{} ({})", problem, reason);
}

}  // namespace coverseek::audio
