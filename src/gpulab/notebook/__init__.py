"""What lessons call to show things. docs/lesson-api.md describes these names."""

from gpulab.lazy import public_names

__getattr__, __dir__ = public_names(
    __name__,
    {
        "access_pictures": "draw_banks draw_cache_lines show_banks show_cache_lines",
        "changes": "show_changes",
        "executed": "show_executed show_opcodes",
        "exploring": "explore",
        "figures": "plot_bench show_figure",
        "hand_in": "hand_in_form",
        "lane_picture": "draw_lanes show_lanes",
        "line_counts": "show_counts",
        "magics": "last_run",
        "matching": "show_match",
        "overview": "show_chapters show_progress",
        "own_cells": "show_roofline",
        "prediction": "Prediction predict",
        "roofline_picture": "draw_roofline explore_roofline",
        "sheets": "show_requirements show_variant",
        "suite_picture": "plot_suite",
        "text": "show show_functions show_source show_table",
        "timelines": "show_timeline",
        "tracing": "Trace trace_answer trace_of trace_solve",
    },
)
