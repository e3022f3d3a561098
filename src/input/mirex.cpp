#include "input/mirex.hpp"

#include <fmt/compile.h>

#include <unordered_map>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "coverseek/text.hpp"

namespace coverseek {
namespace {

/// MIREX asks for tabs, but its own example has spaces.
bool is_gap(char c) { return c == '\t' || c == ' '; }

/// Takes the first field off `line`. Empty at its end.
std::string_view take_word(std::string_view& line) {
  const auto* const start = std::ranges::find_if_not(line, is_gap);
  const auto* const end = std::find_if(start, line.end(), is_gap);
  line = {end, line.end()};
  return {start, end};
}

class MirexRows final : public DistanceRows {
 public:
  explicit MirexRows(std::shared_ptr<const MappedFile> file)
      : file_(std::move(file)), rest_(text_in(file_->bytes())) {
    next_line();  // the system's name
    Line line = next_line();
    for (; !line.text.empty(); line = next_line()) {
      const std::string_view first = take_word(line.text);
      if (first == "Q/R") break;
      const auto number = to_number<std::size_t>(first);
      if (!number || trimmed(line.text).empty()) fail_as_unknown(line);
      if (!files_.try_emplace(*number, trimmed(line.text)).second)
        fail("line {} gives the number {} to a second file", line.number, *number);
    }
    if (files_.empty() || line.text.empty()) fail_as_unknown(line);
    while (!line.text.empty()) references.push_back(take_file(line));
    for (line = next_line(); !line.text.empty(); line = next_line()) {
      queries.push_back(take_file(line));
      lines_.push_back(line);
    }
    if (queries.empty()) fail("has no row of distances after its Q/R line");
  }

  void read(Places rows, Places columns, MatrixView<double> values) const override {
    std::vector<double> all;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      auto [text, number] = lines_[rows[i]];
      for (all.clear(); !text.empty();) {
        const std::string_view word = take_word(text);
        const auto value = to_number<double>(word);
        if (!value) fail("line {} has '{}', which is not a number", number, word.substr(0, 40));
        all.push_back(*value);
      }
      if (all.size() != references.size()) {
        fail("line {} has {} distances, but the Q/R line names {} references", number, all.size(),
             references.size());
      }
      for (std::size_t j = 0; j < columns.size(); ++j) values[i][j] = all[columns[j]];
    }
  }

 private:
  struct Line {
    std::string_view text;  ///< without white space around it
    std::size_t number = 0;
  };

  /// Passes over empty lines but the first, so it is empty only there and at the end of the file.
  Line next_line() {
    std::string_view text;
    while (text.empty() && !rest_.empty()) {
      const std::size_t end = std::min(rest_.find('\n'), rest_.size() - 1);
      text = trimmed(rest_.substr(0, end + 1));
      rest_.remove_prefix(end + 1);
      if (++lines_read_ == 1) break;
    }
    return {text, lines_read_};
  }

  std::string take_file(Line& line) const {
    const std::string_view word = take_word(line.text);
    const auto number = to_number<std::size_t>(word);
    if (!number || !files_.contains(*number))
      fail("line {} has '{}', which is the number of no file", line.number, word.substr(0, 40));
    return std::string(files_.at(*number));
  }

  [[noreturn]] static void fail_as_unknown(const Line& line) {
    fail(
        "is neither an .npy file nor UTF-8 text in MIREX's format, which has a title line, "
        "numbered files and then a Q/R line; line {} does not fit that",
        line.number);
  }

  std::shared_ptr<const MappedFile> file_;
  std::string_view rest_;  // what the constructor has yet to read
  std::size_t lines_read_ = 0;
  std::unordered_map<std::size_t, std::string_view> files_;  // by number
  std::vector<Line> lines_;                                  // each query's values
};

}  // namespace

std::shared_ptr<const DistanceRows> read_mirex(std::shared_ptr<const MappedFile> file) {
  return std::make_shared<MirexRows>(std::move(file));
}

MirexText::MirexText(std::string_view title, const Names& queries, const Names& references)
    : heading_(printable_text(title) + '\n') {
  std::unordered_map<std::string_view, std::size_t> files;
  const auto number_of = [&](const std::string& id) {
    const auto [file, is_new] = files.try_emplace(id, files.size() + 1);
    if (is_new) heading_ += fmt::format("{}\t{}\n", file->second, id);
    return file->second;
  };
  std::string columns = "Q/R";
  for (const std::string& id : references) columns += fmt::format("\t{}", number_of(id));
  for (const std::string& id : queries) numbers_.push_back(number_of(id));
  heading_ += columns + '\n';
}

std::string MirexText::line(std::size_t query, std::span<const double> distances) const {
  fmt::memory_buffer text;
  for (const double distance : distances)
    fmt::format_to(fmt::appender(text), FMT_COMPILE("\t{}"), distance);
  return fmt::format("{}{}\n", numbers_[query], std::string_view(text.data(), text.size()));
}

}  // namespace coverseek
