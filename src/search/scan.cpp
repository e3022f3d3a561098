#include "coverseek/scan.hpp"

#include "base/fail.hpp"
#include "chroma/beats.hpp"
#include "index/track_vectors.hpp"
#include "input/discovery.hpp"
#include "input/reader_pool.hpp"
#include "search/named.hpp"
#include "search/windows.hpp"

namespace coverseek {
namespace {

class Scanner {
 public:
  Scanner(const Catalog& catalog, const System& system, const ScanOptions& options,
          const Runtime& runtime)
      : store_(catalog.store()), runtime_(runtime) {
    if (system.is_imported())
      fail<UsageError>(
          "a scan embeds parts of the recording, which the imported vectors '{}' cannot",
          system.name());
    if (system.settings().rerank == 0)
      fail<UsageError>("a scan aligns, but rerank is 0; set it to a number of tracks, or all");
    if (options.only) find_listed(store_, *options.only, "tracks of --only", runtime);
    Keys keys = tracks_with_vectors(store_, system, options.only);
    if (keys.empty()) runtime.notice("the catalog has no track to find");
    ranker_ = Ranker::make(store_, system, std::move(keys), runtime);
  }

  SetList operator()(const Track& track, std::string problem = "") {
    const Key self = key_of(store_, track.id);
    const Keys& keys = ranker_->candidates.keys;
    SetList list{track.id, std::move(problem)};
    list.candidates = keys.size() - (contains(keys, self) ? 1 : 0);
    if (list.problem.empty() && track.chroma.empty()) list.problem = "has no chroma";
    if (list.problem.empty()) {
      about(track.id, [&] { check_beat_count(track.chroma.size()); });
      const TimedChroma recording{track.chroma, track.times};
      list.whole = recording.stretch(0, track.chroma.size());
      list.segments = segments_of(recording, self, *ranker_, store_, runtime_);
    }
    list.device = runtime_.device();
    return list;
  }

 private:
  const Store& store_;
  const Runtime& runtime_;
  std::unique_ptr<Ranker> ranker_;
};

}  // namespace

void scan_files(const Catalog& catalog, const System& system, const Paths& inputs,
                const SetListSink& sink, const ScanOptions& options, const Runtime& runtime) {
  const Feature feature = feature_of_catalog(catalog.store());
  const Discovery found = discover(inputs, feature, runtime);
  if (found.files.empty() && found.skipped.empty())
    fail("there are no track files among the recordings");
  Scanner scan(catalog, system, options, runtime);
  for (const auto& [input, reason] : found.skipped) sink(scan({.id = input}, reason));
  read_files(found.files, {feature}, runtime, [&](std::size_t file, Message&& message) {
    const bool last = message.kind == Message::Kind::end;
    if (last) message.track.id = found.files[file];
    if (!last || !message.text.empty()) sink(scan(message.track, message.text));
  });
}

std::vector<SetList> scan_tracks(const Catalog& catalog, const System& system,
                                 std::span<const Track> recordings, const ScanOptions& options,
                                 const Runtime& runtime) {
  Scanner scan(catalog, system, options, runtime);
  std::vector<SetList> lists;
  for (const Track& recording : recordings) lists.push_back(scan(recording));
  return lists;
}

}  // namespace coverseek
