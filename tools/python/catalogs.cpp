#include <fmt/format.h>

#include "choices.hpp"
#include "jobs.hpp"
#include "results.hpp"

namespace coverseek::python {
namespace {

using CatalogClass = nb::class_<CatalogFolder>;
using SkippedPairs = std::vector<std::pair<std::string, std::string>>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void bind_reports(nb::module_& module) {
  ResultClass<AddReport>(module, "AddReport", "What adding or merging did, in tracks.")
      .field("added", &AddReport::added, "New or changed.")
      .field("updated", &AddReport::updated, "Of those added, the ones that replace older chroma.")
      .field("unchanged", &AddReport::unchanged, "Already there.")
      .field("moved", &AddReport::moved, "Of those unchanged, the ones with a new path.")
      .field("pruned", &AddReport::pruned, "Dropped because their files are gone.")
      .field(
          "skipped",
          [](const AddReport& report) {
            SkippedPairs skipped;
            for (const auto& [input, reason] : report.skipped) skipped.emplace_back(input, reason);
            return skipped;
          },
          [](AddReport& report, nb::handle skipped) {
            for (const auto& [input, reason] : nb::cast<SkippedPairs>(skipped))
              report.skipped.push_back({input, reason});
          },
          "Each input that was not stored, with the reason.")
      .finish({"added", "unchanged", "skipped"});

  ResultClass<EmbedReport>(module, "EmbedReport", "What embedding a catalog did, in tracks.")
      .field("embedded", &EmbedReport::embedded, "Given a vector now.")
      .field("cached", &EmbedReport::cached, "Those that had one.")
      .field("dropped", &EmbedReport::dropped, "With no vector: too short, or not imported.")
      .field("device", &EmbedReport::device, R"("cpu" or "cuda".)")
      .field("prepared", &EmbedReport::prepared, "Given the harmonies that alignment needs now.")
      .finish({"embedded", "cached", "dropped", "device"});
}

void bind_listing(nb::module_& module, CatalogClass& type) {
  ResultClass<TrackInfo>(module, "TrackInfo", "A track of a catalog, without its chroma.")
      .field("id", &TrackInfo::id, "Its id in the catalog.")
      .field("title", &TrackInfo::title, "Empty if it is not known.")
      .field("artist", &TrackInfo::artist, "Empty if it is not known.")
      .field("album", &TrackInfo::album, "Empty if it is not known.")
      .field("composer", &TrackInfo::composer, "Empty if it is not known.")
      .field("isrc", &TrackInfo::isrc, "Empty if it is not known.")
      .field("front_end", &TrackInfo::front_end, "What made the chroma.")
      .field("beats", &TrackInfo::beats, "0 if it has only imported vectors.")
      .finish({"id", "title", "artist", "beats"});

  type.def(
      "list_tracks",
      [](const CatalogFolder& self, const std::string& text, const MaybeNames& only,
         const MaybeJobs& jobs) {
        return run(jobs, [&](const Runtime& runtime) {
          std::vector<TrackInfo> all;
          self.open().list_tracks(
              {text, list_of(only, runtime)},
              [&](std::vector<TrackInfo> some) {
                std::ranges::move(some, std::back_inserter(all));
              },
              runtime);
          return all;
        });
      },
      "text"_a = "", nb::kw_only(), "only"_a = nb::none(), "runtime"_a = nb::none(),
      "The tracks whose id, title or artist holds `text` in any letter case, sorted by id.");
}

void bind_reading(CatalogClass& type) {
  type.def_ro("path", &CatalogFolder::path, "The folder.")
      .def(
          "__len__", [](const CatalogFolder& self) { return self.open().size(); }, WithoutGil())
      .def(
          "ids", [](const CatalogFolder& self) { return self.open().ids(); }, WithoutGil(),
          "The tracks' ids, sorted.")
      .def(
          "track",
          [](const CatalogFolder& self, const std::string& name) {
            return self.open().track(name);
          },
          "name"_a, WithoutGil(), "The track with this id, or with this tail of its path.")
      .def(
          "folder_cliques", [](const CatalogFolder& self) { return self.open().folder_cliques(); },
          WithoutGil(), "The tracks, grouped by the folder that their files are in.")
      .def(
          "check",
          [](const CatalogFolder& self, const MaybeJobs& jobs) {
            run(jobs, [&](const Runtime& runtime) { self.open().check(runtime); });
          },
          nb::kw_only(), "runtime"_a = nb::none(),
          "Reads everything, and raises at the first damage.");
}

void bind_changes(CatalogClass& type) {
  type.def(
          "add_files",
          [](const CatalogFolder& self, const Several<Path>& inputs, const MaybeNames& only,
             bool prune, const std::string& feature, const MaybeJobs& jobs) {
            return run(jobs, [&](const Runtime& runtime) {
              AddReport report =
                  add_files(self.open(), inputs,
                            {list_of(only, runtime), prune, parse_feature(feature)}, runtime);
              if (const auto& skipped = report.skipped; !skipped.empty()) {
                runtime.notice(fmt::format("skipped {} of the inputs, such as {}: {}",
                                           skipped.size(), skipped[0].input, skipped[0].reason));
              }
              return report;
            });
          },
          "inputs"_a, nb::kw_only(), "only"_a = nb::none(), "prune"_a = false, "feature"_a = "hpcp",
          "runtime"_a = nb::none(),
          R"(Adds files, and the files under folders. A bad file is skipped, and the report says why.

`prune` drops the tracks whose files are gone from those folders. `feature` is for Da-TACOS.)")
      .def(
          "add_tracks",
          [](const CatalogFolder& self, const Several<TrackChoice>& tracks, const MaybeJobs& jobs) {
            return run(jobs, [&](const Runtime& runtime) {
              return add_tracks(self.open(), copies_of(tracks, runtime), runtime);
            });
          },
          "tracks"_a, nb::kw_only(), "runtime"_a = nb::none(),
          "Adds tracks from memory. Each needs an id.")
      .def(
          "remove",
          [](const CatalogFolder& self, const SomeNames& names, const MaybeJobs& jobs) {
            return run(jobs, [&](const Runtime& runtime) {
              return remove_tracks(self.open(), names, runtime);
            });
          },
          "names"_a, nb::kw_only(), "runtime"_a = nb::none(),
          "Removes all these tracks or folders, or raises and removes none. Returns how many went.")
      .def(
          "merge",
          [](const CatalogFolder& self, const CatalogFolder& other, const MaybeJobs& jobs) {
            return run(jobs, [&](const Runtime& runtime) {
              return merge(self.open(), other.open(), runtime);
            });
          },
          "other"_a, nb::kw_only(), "runtime"_a = nb::none(),
          "Copies another catalog's tracks and vectors into this one.")
      .def(
          "synthesize",
          [](const CatalogFolder& self, std::size_t tracks, std::optional<std::size_t> covers,
             std::uint64_t seed, const MaybeJobs& jobs) {
            return run(jobs, [&](const Runtime& runtime) {
              return synthesize(self.open(), {tracks, covers, seed}, runtime).cliques;
            });
          },
          "tracks"_a, nb::kw_only(), "covers"_a = nb::none(), "seed"_a = 0,
          "runtime"_a = nb::none(),
          "Adds generated tracks for trials, `covers` of them in cliques, and returns the "
          "cliques.");
}

/// Another system's vectors: one array, or a list with a matrix for each track.
struct Embeddings {
  static constexpr auto type_name = nb::detail::const_name(
      "numpy.typing.ArrayLike | collections.abc.Iterable[numpy.typing.ArrayLike]");

  static Embeddings gather(nb::handle source) {
    const nb::object parts = gathered("segments", source);
    Embeddings found{.counts = nb::cast<decltype(counts)>(parts[1])};
    if (!nb::try_cast(parts[0], found.array) || found.array.ndim() < 2 || found.array.ndim() > 3)
      throw UsageError("vectors are tracks × dimensions, or tracks × segments × dimensions");
    return found;
  }

  Input<float, nb::c_contig> array;
  std::optional<std::vector<std::size_t>> counts;  ///< of each track's rows, if they were a list
};

AddReport import_any(const CatalogFolder& folder, const std::string& name,
                     const ListChoice<RowIds>& list, const Embeddings& vectors,
                     const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const auto& [array, counts] = vectors;
    const Names ids = list.read(runtime);
    if (array.ndim() == 3) {
      return import_segments(folder.open(), name, ids,
                             {array.data(), array.shape(0) * array.shape(1), array.shape(2)},
                             array.shape(1), runtime);
    }
    const MatrixView<const float> rows(array.data(), array.shape(0), array.shape(1));
    return counts ? import_segments(folder.open(), name, ids, rows, *counts, runtime)
                  : import_vectors(folder.open(), name, ids, rows, runtime);
  });
}

void bind_vectors(CatalogClass& type) {
  type.def(
          "embed",
          [](const CatalogFolder& self, const ModelChoice& model, const MaybeNames& only,
             const MaybeJobs& jobs) {
            return run(jobs, [&](const Runtime& runtime) {
              const Catalog catalog = self.open();
              return embed(catalog, system_of(model, catalog), {list_of(only, runtime)}, runtime);
            });
          },
          "model"_a = nb::none(), nb::kw_only(), "only"_a = nb::none(), "runtime"_a = nb::none(),
          "Computes and keeps the vectors that the catalog lacks. Searching does this by itself.")
      .def(
          "vectors",
          [](const CatalogFolder& self, const ModelChoice& model, const MaybeNames& only,
             const MaybeJobs& jobs) {
            NamedVectors found = run(jobs, [&](const Runtime& runtime) {
              const Catalog catalog = self.open();
              return catalog_vectors(catalog, system_of(model, catalog), list_of(only, runtime),
                                     runtime);
            });
            return std::pair(std::move(found.ids), to_numpy(std::move(found.vectors)));
          },
          "model"_a = nb::none(), nb::kw_only(), "only"_a = nb::none(), "runtime"_a = nb::none(),
          "The sorted ids of the tracks that get a vector, and those vectors, a row each.")
      .def("add_vectors", import_any, "name"_a, "ids"_a, "vectors"_a, nb::kw_only(),
           "runtime"_a = nb::none(), R"(Keeps another system's embeddings as the model `name`.

`vectors` has a row for each id, which may be repeated; or for each id a matrix, with a row for each
of the track's segments.)")
      .def(
          "remove_vectors",
          [](const CatalogFolder& self, const std::variant<System, Path>& model,
             const MaybeJobs& jobs) {
            const std::string text = model.index() == 0 ? hash_of(std::get<System>(model))
                                                        : std::get<Path>(model).string();
            return run(jobs, [&](const Runtime& runtime) {
              return remove_vectors(self.open(), text, runtime);
            });
          },
          "model"_a, nb::kw_only(), "runtime"_a = nb::none(),
          "Deletes the vectors of this model, or of that name or hash. Returns how many went.");
}

System train_on(const CatalogFolder& folder, const std::string& method, const MaybeCliques& cliques,
                const MaybeNames& only, const MaybeNames& exclude, std::uint64_t seed,
                const MaybeJobs& jobs) {
  return run(jobs, [&](const Runtime& runtime) {
    const Catalog catalog = folder.open();
    const ListReader reader = list_reader(catalog, {}, runtime);
    const TrainOptions options{list_of(cliques, runtime, reader), list_of(only, runtime),
                               list_of(exclude, runtime, reader).value_or(Names()), seed};
    return train(catalog, Recipe::parse(method), options, runtime);
  });
}

}  // namespace

void bind_catalogs(nb::module_& module) {
  bind_reports(module);
  CatalogClass type(module, "Catalog", R"(A folder of tracks' beat chroma, and of their vectors.

With `create`, a folder that is missing or empty becomes a catalog. Threads and processes may share
one. A change that is interrupted keeps what it had committed, and the same call resumes it.)");
  type.def(
      "__init__",
      [](CatalogFolder* self, const Path& path, bool create) {
        run({}, [&](const Runtime&) { (create ? Catalog::open_or_create : Catalog::open)(path); });
        new (self) CatalogFolder{absolute(path)};
      },
      "path"_a, nb::kw_only(), "create"_a = false);
  construct_from(type, {"path"});
  show_by(type, {"path"});
  bind_listing(module, type);
  bind_reading(type);
  bind_changes(type);
  bind_vectors(type);

  module.def("train", train_on, "catalog"_a, "method"_a, nb::kw_only(), "cliques"_a = nb::none(),
             "only"_a = nb::none(), "exclude"_a = nb::none(), "seed"_a = 0,
             "runtime"_a = nb::none(),
             R"(Fits a recipe, such as "klda,atoms=512", to a catalog's tracks.

With `cliques`, it fits on those tracks alone. The tracks of `exclude` are never looked at.)");
}

}  // namespace coverseek::python
