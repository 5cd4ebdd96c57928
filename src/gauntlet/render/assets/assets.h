// The files in assets/, built in as strings.
#pragma once

extern const char asset_page_css[], asset_page_js[], asset_plot_css[];
