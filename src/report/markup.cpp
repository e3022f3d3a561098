#include "report/markup.hpp"

#include <fmt/format.h>

#include <vector>

#include "coverseek/text.hpp"

namespace coverseek {
namespace {

std::string shortened(std::string text, std::size_t most) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xc0) != 0x80) starts.push_back(i);
  }
  if (starts.size() <= most) return text;
  return text.substr(0, starts[most / 2]) + "…" + text.substr(starts[starts.size() - most / 2 + 1]);
}

}  // namespace

std::string escaped(std::string_view text, std::size_t most) {
  std::string safe;
  for (const char c : shortened(printable_text(text), most)) {
    const bool is_special = std::string_view(R"(<>&"')").find(c) != text.npos;
    safe += is_special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return safe;
}

std::string svg_text(double x, double y, std::string_view markup, std::string_view attributes) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, markup);
}

}  // namespace coverseek
