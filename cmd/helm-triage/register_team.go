package main

func init() { further = append(further, extractCommand) }
