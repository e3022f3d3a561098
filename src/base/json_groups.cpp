#include "base/json_groups.hpp"

#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace coverseek {
namespace {

using Json = nlohmann::json;

/// Follows the parser's events, because a parsed document keeps only the last of equal keys.
class GroupReader : public Json::json_sax_t {
 public:
  std::vector<JsonMember> members;

  bool start_object(std::size_t /*size*/) override { return open('{'); }
  bool start_array(std::size_t /*size*/) override { return open('['); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& text) override {
    if (open_ == "{") group_ = text;
    if (open_ == "{{") members.push_back({group_, text});
    if (open_ == version) field_ = text;
    return true;
  }

  bool string(std::string& text) override {
    if (open_ == version && field_ == "version_id") members.back().name = text;
    if (open_ == version && field_ == "youtube_id") members.back().video = text;
    if (open_ == "[") group_.clear();
    if (open_ != "[" && open_ != "{[" && open_ != "[[") return other_value();
    members.push_back({group_, text});
    return true;
  }
  bool number_unsigned(Json::number_unsigned_t number) override {
    std::string text = std::to_string(number);
    return string(text);
  }
  bool number_integer(Json::number_integer_t /*number*/) override { return other_value(); }
  bool number_float(double /*number*/, const std::string& /*text*/) override {
    return other_value();
  }
  bool null() override { return other_value(); }
  bool boolean(bool /*value*/) override { return other_value(); }
  bool binary(Json::binary_t& /*value*/) override { return other_value(); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();  // after the library's own code, in brackets
    fail("is not valid JSON: {}", message.substr(message.find(' ') + 1));
  }

 private:
  static constexpr std::string_view version = "{[{";

  bool open(char bracket) {
    const bool is_group = open_ == "{" || (open_ == "[" && bracket == '[');
    const bool is_version = open_ == "{[" && bracket == '{';
    if (!open_.empty() && !is_group && !is_version) other_value();
    if (is_version) members.push_back({.group = group_, .is_version = true});
    if (open_ == "[") group_ = std::to_string(++arrays_);
    open_ += bracket;
    return true;
  }

  bool close() {
    if (open_ == version && members.back().name.empty()) {
      members.back().name = members.back().video;
      if (members.back().name.empty())
        fail("a version of '{}' has neither a version_id nor a youtube_id", group_);
    }
    open_.pop_back();
    return true;
  }

  /// Only the details of a member are free in form.
  bool other_value() {
    if (open_.starts_with("{{") || open_.starts_with(version)) return true;
    fail(R"(is JSON, but not of the form {{"work": {{"track": {{}}}}}} or {{"work": ["track"]}}{})",
         open_.starts_with('{') ? fmt::format(", at '{}'", group_) : "");
  }

  std::string open_;  // the brackets that enclose the current place, outermost first
  std::string group_;
  std::string field_;  // of a version
  std::size_t arrays_ = 0;
};

}  // namespace

bool looks_like_json(std::string_view text) {
  text = trimmed(text);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  return text.find_first_of("\n\"'{[", 1) == text.find_first_not_of(" \t", 1) || Json::accept(text);
}

std::vector<JsonMember> parse_json_groups(std::string_view text) {
  GroupReader reader;
  Json::sax_parse(text, &reader);
  return std::move(reader.members);
}

}  // namespace coverseek
