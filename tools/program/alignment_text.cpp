#include "alignment_text.hpp"

#include <fmt/format.h>

#include <cmath>

namespace coverseek::program {
namespace {

double thousandths(double value) { return std::round(value * 1000) / 1000; }

}  // namespace

Record stretch_record(const Stretch& stretch) {
  return {{"start", thousandths(stretch.start)},
          {"end", thousandths(stretch.end)},
          {"first_beat", stretch.first_beat},
          {"end_beat", stretch.end_beat}};
}

Record alignment_record(const Alignment& alignment) {
  return {{"is_cover", alignment.is_cover()},
          {"verdict", to_string(alignment.verdict)},
          {"score", alignment.score},
          {"transpose", alignment.transpose},
          {"tempo_ratio", thousandths(alignment.tempo_ratio)},
          {"a", stretch_record(alignment.a)},
          {"b", stretch_record(alignment.b)}};
}

std::string csv_seconds(const Stretch& stretch) {
  const auto field = [](double time) {
    return std::isnan(time) ? "" : fmt::format("{:.3f}", time);
  };
  return field(stretch.start) + ',' + field(stretch.end);
}

std::string csv_alignment(const std::optional<Alignment>& alignment) {
  if (!alignment) return ",,,,,,,";
  return fmt::format("{},{},{},{:.3f},{},{}", alignment->score, to_string(alignment->verdict),
                     alignment->transpose, alignment->tempo_ratio, csv_seconds(alignment->a),
                     csv_seconds(alignment->b));
}

AlignmentCells::AlignmentCells(const std::optional<Alignment>& alignment) {
  if (!alignment) return;
  score = fmt::format("{:.1f}", alignment->score);
  if (alignment->verdict == Verdict::none) return;
  verdict = to_string(alignment->verdict);
  key = key_text(alignment->transpose);
  tempo = fmt::format("{:.2f}", alignment->tempo_ratio);
  a = stretch_text(alignment->a);
  b = stretch_text(alignment->b);
}

}  // namespace coverseek::program
