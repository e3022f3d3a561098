#include "base/own_output.hpp"

#include <algorithm>
#include <cmath>

#include "base/csv.hpp"
#include "base/fail.hpp"
#include "base/npy.hpp"
#include "base/safetensors.hpp"
#include "base/text.hpp"
#include "coverseek/text.hpp"

namespace coverseek {
namespace {

/// Our chroma is a whole number of steps from 0 to 1, which tells it from vectors of 12 dimensions.
bool is_chroma_value(float value) {
  return value >= 0 && value <= 1 && std::round(value * beat_peak) / beat_peak == value;
}

/// NumPy ends the shape of a matrix with ")" where `npy_header` has ",)", so their headers differ.
std::optional<OutputKind> array_kind(Bytes content) {
  const Npy array = Npy::parse(content);
  if (array.shape.size() != 2) return {};
  if (text_in(content).starts_with(npy_header("<f8", array.shape))) return OutputKind::distances;
  if (!text_in(content).starts_with(npy_header("<f4", array.shape))) return {};
  const bool is_chroma = array.shape[1] == pitch_classes && !array.data.empty() &&
                         std::ranges::all_of(values_in<float>(array.data), is_chroma_value);
  return is_chroma ? OutputKind::chroma : OutputKind::vectors;
}

/// As `synth` names its tracks: "synth1-0000042".
bool is_generated_id(std::string_view id) {
  const std::vector<std::string_view> parts = split(id, '-');
  return parts.size() == 2 && parts[0].starts_with("synth") &&
         to_number<std::uint64_t>(parts[0].substr(5)) && to_number<std::uint64_t>(parts[1]);
}

/// Whether writing the rows again gives exactly the same text. People number their works too, but
/// they do not put quotes around every name.
bool are_own_rows(std::string_view text) {
  for (CsvReader rows(text, ','); rows.next();) {
    const auto work = to_number<std::size_t>(rows.fields()[0]);
    if (!work || rows.fields().size() != 2) return false;
    const std::string row = cliques_row(*work, without_guard(rows.fields()[1]));
    if (!text.starts_with(row)) return false;
    text.remove_prefix(row.size());
  }
  return true;
}

}  // namespace

std::optional<OutputKind> written_as(Bytes content) try {
  const std::string_view text = text_in(content);
  const auto head_has = [&](std::string_view mark) {
    return text.substr(0, 1 << 14).find(mark) != text.npos;
  };
  if (is_npy(content)) return array_kind(content);
  if (text.starts_with(cliques_header) && are_own_rows(text.substr(cliques_header.size()))) {
    return OutputKind::cliques;
  }
  if (text.starts_with(mirex_mark)) return OutputKind::distances;
  if (text.starts_with(per_query_header)) return OutputKind::per_query;
  // Older pages, which were all of evaluations, are known by their title.
  if (text.starts_with("<!doctype html>\n<html lang='en'>") &&
      (head_has(page_mark) || head_has("<title>Cover search on"))) {
    return OutputKind::report;
  }
  if (text.starts_with("<svg xmlns='") && head_has(".pitch{")) return OutputKind::plot;
  if (Safetensors::parse(content).metadata.contains("coverseek_format")) return OutputKind::model;
  return {};
} catch (const Error&) {
  return {};
}

std::string cliques_row(std::size_t work, std::string_view track) {
  const std::string cell = csv_cell(trimmed(track));
  const std::string_view quote = cell.starts_with('"') || is_generated_id(cell) ? "" : "\"";
  return fmt::format("{0},{1}{2}{1}\n", work, quote, cell);
}

}  // namespace coverseek
