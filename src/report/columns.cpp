#include "report/columns.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::inline report {
namespace {

size_t visible_width(std::string_view cell) {
  size_t width = count_code_points(cell);
  for (size_t at = cell.find('\x1b'); at != std::string_view::npos;
       at = cell.find('\x1b', at + 1)) {
    width -= cell.find('m', at) - at + 1;
  }
  return width;
}

}  // namespace

void Columns::write(Output& output) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& cells : lines_) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (size_t i = 0; i + 1 < cells.size(); ++i) {
      widths[i] = std::max(widths[i], visible_width(cells[i]));
    }
  }
  for (const std::vector<std::string>& cells : lines_) {
    std::string line = indent_;
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], visible_width(cells[i])), ' ');
      const bool right = std::ranges::find(right_aligned_, i) != right_aligned_.end();
      line += (right ? padding + cells[i] : cells[i] + padding) + "  ";
    }
    output.write(std::string(trim_end(line, ' ')) + '\n');
  }
  lines_.clear();
}

}  // namespace lockstep::inline report
