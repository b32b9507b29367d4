"""From scenes to files, for the commands, a build, the library and the workbench alike: plan, make, save, report."""
