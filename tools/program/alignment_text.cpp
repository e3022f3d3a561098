#include "alignment_text.hpp"

#include <cmath>

namespace coverseek::program {

Record alignment_record(const Alignment& alignment) {
  const auto thousandths = [](double value) { return std::round(value * 1000) / 1000; };
  const auto stretch = [&](const Stretch& part) {
    return Record{{"start", thousandths(part.start)},
                  {"end", thousandths(part.end)},
                  {"first_beat", part.first_beat},
                  {"end_beat", part.end_beat}};
  };
  return {{"is_cover", alignment.is_cover()},
          {"verdict", to_string(alignment.verdict)},
          {"score", alignment.score},
          {"transpose", alignment.transpose},
          {"tempo_ratio", thousandths(alignment.tempo_ratio)},
          {"a", stretch(alignment.a)},
          {"b", stretch(alignment.b)}};
}

}  // namespace coverseek::program
