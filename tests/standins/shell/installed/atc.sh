#!/bin/sh
echo "ATC start working now, please wait for a moment."
echo "This is a stand-in for the atc of CANN @VERSION@: it converts nothing."
[ "${1-}" = --help ]
