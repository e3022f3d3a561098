// Aligns every track of one catalog with every track of another, for tools/score/fit.py.
//
// Usage: coverseek-score-pairs QUERIES CATALOG FOLDER. It writes into FOLDER:
//
//     queries.txt, tracks.txt    the ids of the tracks that are one section with harmony
//     queries.npy, tracks.npy    for each: its sounding beats at its own and at half tempo, and its
//                                redundancy
//     results.npy                queries × tracks: the best result, in standard deviations of runs
//     tempos.npy                 its hypothesis's `Tempo`

#include <fstream>

#include "align/score.hpp"
#include "align/signatures.hpp"
#include "base/npy.hpp"
#include "coverseek/catalog.hpp"
#include "index/sections.hpp"

namespace coverseek {
namespace {

namespace fs = std::filesystem;

template <class T>
void save(const fs::path& path, const char* type, const Matrix<T>& matrix) {
  std::ofstream(path, std::ios::binary)
      << npy_header(type, std::array{matrix.rows(), matrix.columns()})
      << text_in(bytes_of(matrix.values()));
}

/// The tracks of one side.
struct Side {
  Side(const char* folder, const Runtime& runtime)
      : catalog(Catalog::open(folder)),
        keys(live_keys(catalog.store(), 1)),
        sections(catalog.store(), Model(), keys, kept, runtime) {
    sections.ensure(keys, true);
    for (std::uint32_t row = 0; row < keys.size(); ++row) {
      if (sections.tracks().sections(row) == 1 && header(row).statistics[0].sounding > 0)
        rows.push_back(row);
    }
  }

  [[nodiscard]] const SectionHeader& header(std::uint32_t row) const {
    return sections.tracks().record({row, 0}).header();
  }

  void describe(const fs::path& stem) const {
    std::ofstream ids(fs::path(stem) += ".txt");
    for (const TrackEntry& entry : track_entries(catalog.store(), picked(keys, rows)))
      ids << entry.track.id << '\n';
    Matrix<float> features(rows.size(), 3);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const SectionHeader& own = header(rows[i]);
      for (std::size_t halves = 0; halves < 2; ++halves)
        features[i][halves] = static_cast<float>(own.statistics[halves].sounding);
      features[i][2] = own.redundancy;
    }
    save(fs::path(stem) += ".npy", "<f4", features);
  }

  Catalog catalog;
  Keys keys;
  KeptData kept;
  CatalogIndex sections;
  std::vector<std::uint32_t> rows;
};

void align_all(const char* query_folder, const char* catalog_folder, const fs::path& output) {
  const Runtime runtime;
  const Side queries(query_folder, runtime);
  Side tracks(catalog_folder, runtime);
  Matrix<float> results(queries.rows.size(), tracks.rows.size());
  Matrix<std::uint8_t> tempos(results.rows(), results.columns());
  runtime.context().expect_work(pair_work * static_cast<double>(results.values().size()));
  QueryMaker make_queries(Model(), runtime);
  for (std::size_t q = 0; q < results.rows(); ++q) {
    const ChromaBatch chroma(queries.catalog.store(), {&queries.keys[queries.rows[q]], 1});
    const QuerySections query = make_queries(chroma.chroma, {}, true)[0];
    for (std::size_t t = 0; const Outcome best : tracks.sections.align(query, tracks.rows)) {
      if (best != Outcome()) {
        results[q][t] =
            best.strength() *
            null_scale(query.record(0).header(), tracks.header(tracks.rows[t]), best.hypothesis());
        tempos[q][t] = best.hypothesis().view / pitch_classes;
      }
      ++t;
    }
  }
  fs::create_directories(output);
  queries.describe(output / "queries");
  tracks.describe(output / "tracks");
  save(output / "results.npy", "<f4", results);
  save(output / "tempos.npy", "|u1", tempos);
}

}  // namespace
}  // namespace coverseek

int main(int count, char** arguments) try {
  if (count != 4)
    throw coverseek::UsageError("usage: coverseek-score-pairs QUERIES CATALOG FOLDER");
  coverseek::align_all(arguments[1], arguments[2], arguments[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
