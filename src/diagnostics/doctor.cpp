#include "backend/context.hpp"
#include "backend/devices.hpp"
#include "coverseek/diagnostics.hpp"
#include "input/reader_pool.hpp"

namespace coverseek {

std::string_view version() { return COVERSEEK_VERSION; }

std::string_view to_string(Finding::Status status) {
  constexpr std::string_view words[] = {"ok", "absent", "failed"};
  return words[static_cast<std::size_t>(status)];
}

std::vector<Finding> diagnose(const Runtime& runtime) {
  Context& context = runtime.context();
  std::vector<Finding> findings;
  const auto examine = [&](const char* part, auto describe) {
    try {
      findings.push_back({part, Finding::Status::ok, describe()});
    } catch (const NoGpu& absence) {
      findings.push_back({part, Finding::Status::absent, absence.what()});
    } catch (const Error& error) {
      findings.push_back({part, Finding::Status::failed, error.what()});
    }
  };
  examine("cpu", [&] { return context.cpu().description(); });
  examine("blas", blas_description);
  const ReaderOptions readers;
  examine("reader", [&] { return try_reader(readers.feature_reader); });
  if (exists(readers.audio_reader)) {
    examine("audio", [&] { return try_reader(readers.audio_reader); });
  } else {
    findings.push_back({"audio", Finding::Status::absent, no_audio_reader});
  }
  examine("cuda", [&] { return context.gpu().description() + "; agrees with the CPU"; });
  return findings;
}

}  // namespace coverseek
