"""The Russian dictionary, loaded once in a process for all the services that read it."""

import functools

import pymorphy3

russian_dictionary = functools.cache(pymorphy3.MorphAnalyzer)
