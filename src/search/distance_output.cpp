#include "search/distance_output.hpp"

#include <numeric>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "base/npy.hpp"
#include "base/output_file.hpp"
#include "base/own_output.hpp"
#include "coverseek/text.hpp"
#include "input/mirex.hpp"

namespace coverseek {
namespace {

/// The rows or the columns of a matrix that is written.
struct OutputAxis {
  OutputAxis(const EvalTracks& tracks, const Keys& keys, const std::optional<Names>& list) {
    const Names own = tracks.ids(keys);
    if (list) {
      std::vector<bool> is_placed(keys.size());
      for (const Key key : tracks.find(*list)) {
        const std::uint32_t place = row_among(keys, key);
        if (place != no_track && !is_placed[place]) is_placed[places.emplace_back(place)] = true;
      }
    } else {
      places.resize(keys.size());
      std::iota(places.begin(), places.end(), 0);
      std::ranges::sort(places, {}, [&](std::uint32_t i) { return std::string_view(own[i]); });
    }
    ids = picked(own, places);
    for (const std::string& id : ids) {
      if (id.find('\n') != id.npos) fail("the id '{}' cannot be written on one line", id);
    }
  }

  /// As a list, which has to be UTF-8.
  [[nodiscard]] std::string lines() const {
    return valid_utf8(fmt::format("{}\n", fmt::join(ids, "\n")));
  }

  RowList places;  ///< of each among the keys
  Names ids;
};

}  // namespace

void write_matrix(const std::filesystem::path& path, const EvalTracks& tracks,
                  const Contender& contender, Retrieval& retrieval, const Keys& queries,
                  const Keys& references, const EvalOptions& options, const Runtime& runtime,
                  const VisitDistances& visit) {
  const OutputAxis rows(tracks, queries, options.queries);
  const OutputAxis columns(tracks, references, options.references);
  const Keys keys = picked(queries, rows.places);
  const auto write_rows = [&](const Writer& write, const auto& encode) {
    retrieval.distances(keys, [&](std::size_t first, MatrixView<double> distances) {
      std::vector<std::string> encoded(distances.rows());
      runtime.context().workers().for_each(encoded.size(), [&](std::size_t i, std::size_t) {
        encoded[i] = encode(first + i, picked(distances[i], columns.places));
        if (visit) visit(keys[first + i], distances[i]);
      });
      for (const std::string& row : encoded) write(bytes_of(row));
    });
  };

  if (path.extension() == ".npy") {
    write_distances_npy(path, {rows.lines(), columns.lines()}, [&](const Writer& write) {
      write(bytes_of(npy_header("<f8", std::array{rows.ids.size(), columns.ids.size()})));
      write_rows(write, [](std::size_t, const std::vector<double>& row) {
        return std::string(text_in(bytes_of(row)));
      });
    });
  } else {
    const MirexText text(std::string(mirex_mark) + contender.name(), rows.ids, columns.ids);
    write_output(path, OutputKind::distances, [&](const Writer& write) {
      write(bytes_of(text.heading()));
      write_rows(write, std::bind_front(&MirexText::line, &text));
    });
  }
}

void write_distances(const std::optional<Catalog>& catalog, const Contender& contender,
                     const std::filesystem::path& path, const EvalOptions& options,
                     const Runtime& runtime) {
  check_output(path, OutputKind::distances);
  const EvalTracks tracks(catalog, {&contender, 1});
  const Selection selection(tracks, {&contender, 1}, options, runtime);
  if (selection.queries.empty() || selection.references.empty()) {
    fail("{}: {} has no {} to rank", tracks.source(), contender.name(),
         selection.queries.empty() ? "query" : "reference");
  }
  prepare_systems(tracks, {&contender, 1}, selection.all(), runtime);
  write_matrix(path, tracks, contender,
               *Retrieval::make(tracks, contender, selection.references, runtime),
               selection.queries, selection.references, options, runtime);
}

}  // namespace coverseek
