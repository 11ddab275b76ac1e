# An event that the vehicle has perceived, by its name in the recipes.
string event
# All teammates perceive it too, so nobody needs telling.
bool everyone
