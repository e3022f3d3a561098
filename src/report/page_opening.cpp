#include "report/page_opening.hpp"

#include <fmt/format.h>

#include "base/own_output.hpp"
#include "report/markup.hpp"

namespace coverseek {
namespace {

constexpr std::string_view shared_style = R"(
body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #17202e; background: #fff;
  max-width: 1120px; margin: 32px auto; padding: 0 20px; overflow-wrap: break-word }
h1 { font-size: 26px; margin: 0 }
h2 { font-size: 19px; margin: 36px 0 0 }
h3 { font-size: 15px; margin: 10px 0 6px }
p { color: #5b6472; margin: 4px 0 10px }
small { color: #5b6472; display: block; font-size: 12px; font-weight: normal }
i { display: inline-block; width: 11px; height: 11px; border-radius: 3px; margin-right: 7px }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: 6px 0 6px 14px; text-align: right; vertical-align: top; white-space: nowrap;
  border-bottom: 1px solid #e3e8ef }
th { color: #5b6472; font-size: 13px; vertical-align: bottom }
tr > :first-child { padding-left: 0; text-align: left; white-space: normal }
.caveat { color: #17202e; background: #fff4e0; padding: 8px 12px; border-radius: 6px; margin-top: 12px })";

}  // namespace

std::string page_opening(std::string_view subject, const Store& store, std::string_view style) {
  return page_opening(subject, weakly_canonical(store.folder()), style);
}

std::string page_opening(std::string_view subject, const std::filesystem::path& source,
                         std::string_view style) {
  return fmt::format(
      "<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n{0}\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<style>{1}{2}</style>\n<title>{3} {4}</title>\n<h1>{3} {4}</h1>\n",
      page_mark, shared_style, style, subject, escaped(source.filename().string(), 80));
}

}  // namespace coverseek
