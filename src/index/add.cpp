#include "coverseek/add.hpp"

#include <chrono>
#include <map>

#include "backend/context.hpp"
#include "base/fail.hpp"
#include "base/paths.hpp"
#include "catalog/names.hpp"
#include "catalog/recordings.hpp"
#include "chroma/beats.hpp"
#include "chroma/front_ends.hpp"
#include "index/adder.hpp"
#include "index/upkeep.hpp"
#include "input/data_set_names.hpp"
#include "input/discovery.hpp"
#include "input/reader_pool.hpp"

namespace coverseek {
namespace {

using Clock = std::chrono::steady_clock;

/// A batch is committed when it has `batch_beats`, or is this old.
constexpr std::chrono::seconds batch_age{5};

/// Whether an HDF5 file has to be opened to see which tracks it holds.
bool may_hold_other_tracks(std::string_view path) {
  return file_kind(path) == FileKind::hdf5 && id_in_file_name(path).empty();
}

class FileAdder : public Adder {
 public:
  FileAdder(const Catalog& catalog, const AddOptions& options, const Runtime& runtime)
      : Adder(catalog, runtime),
        store_(catalog.store()),
        runtime_(runtime),
        feature_(options.feature) {}

  void add(const std::vector<std::string>& files, const std::optional<Names>& only) {
    if (only) only_.emplace(*only, files);
    met_.resize(only ? only->size() : 0);
    writer.expect_files(files, expected_id, runtime_);
    choose(files);
    const Progress progress(runtime_, "reading files", paths_.size());
    read_files(paths_, {feature_}, runtime_, [&](std::size_t file, Message&& message) {
      if (message.kind == Message::Kind::end) progress.reach(file + 1);
      beats_ += message.track.chroma.size();
      batch_.emplace_back(file, std::move(message));
      if (beats_ >= batch_beats || Clock::now() - started_ >= batch_age) commit_batch();
    });
    commit_batch();
    if (const auto absent = std::ranges::count(met_, false)) {
      runtime_.notice(fmt::format("{} of the {} tracks of --only are not among the inputs", absent,
                                  met_.size()));
    }
  }

  /// Whether `--only` lets the job touch a track of the catalog.
  bool may_touch(const Source& track) { return is_wanted(track.path, track.id); }

 private:
  /// Also notes which of the listed names have been met.
  bool is_wanted(std::string_view id) {
    if (!only_) return true;
    bool wanted = false;
    for (const std::string_view name : {id, id_in_file_name(id)}) {
      for (const std::size_t i : only_->fitting(name)) met_[i] = wanted = true;
    }
    return wanted;
  }

  bool is_wanted(const std::string& path, const std::string& id) {
    const bool by_id = is_wanted(id);
    return is_wanted(path) || by_id;
  }

  /// Leaves out the files that are not wanted, and those that have not changed.
  void choose(const std::vector<std::string>& files) {
    std::vector<Stamp> stamps;
    for_each_batch(files, 4096, runtime_, "looking for changes", [&](auto some) {
      stamps.resize(stamps.size() + some.size());
      runtime_.context().workers().for_each(some.size(), [&](std::size_t i, std::size_t) {
        std::span(stamps).last(some.size())[i] = Stamp::of(some[i]).value_or(Stamp{-1, -1});
      });
    });
    // Two files with the same size and time may have swapped their names.
    std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> files_with;
    const auto is_ambiguous = [&](const Stamp& stamp) {
      if (files_with.empty()) {
        for (const Stamp& other : stamps) ++files_with[other.size_and_time()];
        for (const auto& shared : shared_stamps(store_)) files_with[shared] = 2;
      }
      return files_with[stamp.size_and_time()] > 1;
    };
    for_each_batch(files, 4096, runtime_, "looking for changes",
                   [&, stamp = stamps.begin()](auto some) mutable {
                     const auto known = tracks_from(store_, some);
                     for (std::size_t i = 0; i < some.size(); ++i, ++stamp) {
                       if (!is_wanted(some[i]) && !may_hold_other_tracks(some[i])) continue;
                       const auto is_current = [&](const Source& track) {
                         return track.stamp.size_and_time() == stamp->size_and_time() &&
                                (track.stamp == *stamp || !is_ambiguous(*stamp)) &&
                                feature_of(track.front_end).value_or(feature_) == feature_;
                       };
                       if (!known[i].empty() && std::ranges::all_of(known[i], is_current)) {
                         report.unchanged += std::ranges::count_if(
                             known[i], [&](const Source& track) { return may_touch(track); });
                         continue;
                       }
                       paths_.push_back(some[i]);
                       stamps_.push_back(*stamp);
                       if (known[i].empty()) continue;
                       const std::int64_t inode = known[i][0].stamp.inode;
                       if (inode != stamp->inode) writer.expect_other_file(some[i], inode != 0);
                     }
                   });
  }

  void commit_batch() {
    if (batch_.empty()) return;
    commit([&] {
      for (auto& [file, message] : batch_) store(paths_[file], stamps_[file], message);
    });
    batch_.clear();
    beats_ = 0;
    started_ = Clock::now();
  }

  void store(const std::string& path, Stamp stamp, Message& message) {
    Track& track = message.track;
    if (message.kind == Message::Kind::end) {
      if (!message.text.empty() && (is_wanted(path) || any_wanted_)) {
        report.skipped.push_back({path, message.text});
      }
      if (message.text.empty() && file_is_whole_) writer.finish_file(path, stamp);
      file_is_whole_ = true;
      any_wanted_ = false;
    } else if (!is_wanted(path, track.id)) {
      file_is_whole_ = false;
    } else if (message.kind == Message::Kind::problem) {
      report.skipped.push_back({path, fmt::format("{}: {}", track.id, message.text)});
    } else {
      any_wanted_ = true;
      // An acoss file that was renamed still has its old name inside, which is no id of its own.
      if (feature_of(track.front_end) && !DaTacosName::parse(track.id) &&
          file_with_chroma(store_, fingerprint(track.chroma)) != 0)
        track.id = path;
      if (count(path, [&] { return writer.put(track, path); }) == 0) {
        file_is_whole_ = false;
      }
    }
  }

  const Store& store_;
  const Runtime& runtime_;
  Feature feature_;
  std::optional<NameSet> only_;
  std::vector<bool> met_;  // for each name of `only_`

  std::vector<std::string> paths_;  // to be read
  std::vector<Stamp> stamps_;       // from before they are read

  std::vector<std::pair<std::size_t, Message>> batch_;
  std::size_t beats_ = 0;
  Clock::time_point started_ = Clock::now();

  bool file_is_whole_ = true;  // every usable track of the current file is stored
  bool any_wanted_ = false;
};

}  // namespace

AddReport add_files(const Catalog& catalog, const Paths& inputs, const AddOptions& options,
                    const Runtime& runtime) {
  FileAdder adder(catalog, options, runtime);
  Discovery found = discover(inputs, options.feature, runtime);
  if (options.prune) check_prunable(found);
  AddReport& report = adder.report;
  report.skipped = found.skipped;
  for (const std::string& pipe : found.pipes) {
    report.skipped.push_back(
        {pipe, "is a pipe, which can be a query but has no path to be kept under"});
    std::erase(found.files, pipe);
  }
  if (!options.only && found.files.empty() && report.skipped.empty()) {
    runtime.notice("there are no track files among the inputs");
    for (const std::string& folder : found.passed_over > 0 ? found.empty_folders : Names())
      report.skipped.push_back({folder, "has no file of a kind that coverseek reads"});
  }

  adder.add(found.files, options.only);
  settle_replaced_files(adder.lock, adder.writer, runtime);
  adder.catch_up();
  report.pruned = sweep(adder.lock, found, std::bind_front(&FileAdder::may_touch, &adder),
                        options.prune, runtime);
  notice_copies(catalog.store(), found, report.added > 0, runtime);
  return std::move(adder.report);
}

AddReport add_tracks(const Catalog& catalog, std::span<const Track> tracks,
                     const Runtime& runtime) {
  for (const Track& track : tracks) {
    if (track.id.empty()) fail("a track has no id");
    about(track.id, [&] {
      if (track.chroma.empty()) fail("has no beats");
      check_beat_count(track.chroma.size());
      if (track.front_end.empty()) fail("names no front end");
      if (!track.times.empty() && track.times.size() != track.chroma.size()) {
        fail("has {} times for {} beats", track.times.size(), track.chroma.size());
      }
    });
  }
  Adder adder(catalog, runtime);
  const Progress progress(runtime, "adding tracks", tracks.size());
  for (std::size_t first = 0, end = 0; first < tracks.size(); progress.reach(first = end)) {
    for (std::size_t beats = 0; end < tracks.size() && beats < batch_beats; ++end)
      beats += tracks[end].chroma.size();
    adder.add(tracks.subspan(first, end - first));
  }
  adder.catch_up();
  return std::move(adder.report);
}

}  // namespace coverseek
