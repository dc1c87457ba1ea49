"""Moot beside AG2's group chat and llm-council-core: python -m benchmarks.side_by_side"""
