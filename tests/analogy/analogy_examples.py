"""The two analogies of Falkenhainer, Forbus and Gentner's structure-mapping engine."""

SOLAR = """
cause(and(greater(mass(sun), mass(planet)), attracts(sun, planet)), revolves(planet, sun)).
greater(temperature(sun), temperature(planet)).
yellow(sun).
"""
ATOM = "greater(mass(nucleus), mass(electron)). attracts(nucleus, electron)."
WATER = """
greater(diameter(beaker), diameter(vial)).
cause(greater(pressure(beaker), pressure(vial)), flow(beaker, vial, water, pipe)).
liquid(water). flat_top(water). clear(beaker).
"""
HEAT = """
greater(temperature(coffee), temperature(ice_cube)).
flow(coffee, ice_cube, heat, bar).
liquid(coffee). flat_top(coffee).
"""
